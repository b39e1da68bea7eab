"""Joins a HEX file for each of the micro:bit's two boards: universal.py V1 V2."""

import sys
from pathlib import Path

from universal_hex import BoardId, IndividualHex, create_uhex

pairs = zip(sys.argv[1:], [BoardId.V1, BoardId.V2], strict=True)
sys.stdout.write(create_uhex([IndividualHex(hex=Path(name).read_text(), board_id=board) for name, board in pairs]))
