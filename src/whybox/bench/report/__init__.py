"""What spans the studies: verdicts, speed, the report, publishing and verifying."""
