"""What a rule attaches to a finding that can be mended automatically."""

from nodevet.core.fixes import (
    AddArgument,
    AddCommand,
    AddEntry,
    AddLine,
    Edit,
    Fix,
    MoveEntry,
    Path,
    RemoveEntry,
    RemoveSpace,
    RenameKey,
    ReplaceText,
    SetValue,
    node_at,
)
