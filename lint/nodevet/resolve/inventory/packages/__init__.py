"""What boot code installs, upgrades and downloads."""
