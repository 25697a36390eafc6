"""A node's boot code, interpreted once. Each kind of effect is worked out when first asked for."""

from __future__ import annotations

from functools import cached_property

from nodevet.core.journal import Fault, Journal, Problem
from nodevet.core.limits import UnreadableError
from nodevet.core.platforms import OS, Launcher
from nodevet.core.text import Text
from nodevet.expand.model import UserData
from nodevet.read.userdata.cloud_init import CloudInit
from nodevet.read.userdata.effects import Change, CloudConfig, Command, Effects, Write
from nodevet.read.userdata.payloads import Payload, read_payload


class Boot:
    def __init__(
        self,
        user_data: tuple[UserData, ...],
        files: tuple[Text, ...],
        os: OS | None,
        launcher: Launcher,
        journal: Journal,
    ) -> None:
        self.payloads: list[Payload] = []
        self.cloud_configs: list[CloudConfig] = []
        self._effects = effects = Effects()
        self._journal = journal
        for file in files:
            path = f"/{file.span().path}"
            effects.record(Write(path, Change.REPLACE, file, file[:0], effects.next_order()))
        try:
            self._run(user_data, os)
        except UnreadableError as error:
            refused = user_data[min(len(self.payloads), len(user_data) - 1)].text
            effects.unread.append((refused, ""))
            journal.report(Problem(Fault.UNREADABLE, refused.span(0, 1), str(error)))
        self._report_unread()
        is_baked = launcher is Launcher.IMAGE_BUILD
        self.parts = [] if is_baked else [part for one in self.payloads for part in one.parts]
        self.commands: list[Command] = [] if is_baked else effects.commands
        self.writes = effects.writes
        self.files = effects.files
        self.variables = effects.variables

    @cached_property
    def has_unseen_code(self) -> bool:
        """Whether more may happen than is shown: then nothing can be called missing."""
        return bool(self._effects.unread) or any(
            not command.program.known or command.output_is_run for command in self.commands
        )

    def called(self, *names: str) -> list[Command]:
        """Return the commands with one of these names, in order."""
        return [command for command in self.commands if command.name in names]

    def _run(self, user_data: tuple[UserData, ...], os: OS | None) -> None:
        for given in user_data:
            self.payloads.append(read_payload(given, os))
        cloud_init = CloudInit(self._effects)
        cloud_init.run([part for payload in self.payloads for part in payload.parts])
        self.cloud_configs = cloud_init.configs

    def _report_unread(self) -> None:
        for text, cause in self._effects.unread:
            if cause:
                span = text.span(0, 1)
                reason = f"the user data is only partly checked from line {span.line}: {cause}"
                self._journal.skip(span.path, reason)
