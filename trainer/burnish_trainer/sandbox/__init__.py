"""Run generated code against its tests, cut off from the network and the user's files.

This stops accidents and lazy tricks. A sample shares its process with its tests, so one written
to search the interpreter's frames, or to return objects that equal anything, can still pass.
"""

from burnish_trainer.sandbox.job import Limits, Program, ProgramResult, SandboxUnavailable
from burnish_trainer.sandbox.pool import Sandbox, open_sandbox

__all__ = ["Limits", "Program", "ProgramResult", "Sandbox", "SandboxUnavailable", "open_sandbox"]
