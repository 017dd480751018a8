"""What spans the studies: verdicts, speed, the record of a run, publishing and verifying."""
