"""Run the command as ``python -m enet_path``."""

from enet_path.cli import main

raise SystemExit(main())
