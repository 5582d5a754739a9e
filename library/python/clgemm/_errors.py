"""From the library's statuses to exceptions."""

from dataclasses import dataclass

from clgemm._native import library, text


@dataclass(frozen=True)
class Attempt:
    """One variant that was tried and given up."""

    variant: str
    options: str
    status: int
    reason: str
    build_log: str
    source_path: str


class Error(RuntimeError):
    """A call that the library or the driver refused.

    `status` is a value of clgemm_status or OpenCL's own code, such as -11 for a failed build.
    `output_modified` is false if C is untouched.
    """

    def __init__(
        self,
        message: str,
        status: int = 0,
        attempts: tuple[Attempt, ...] = (),
        output_modified: bool = False,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.attempts = attempts
        self.output_modified = output_modified

    @property
    def build_log(self) -> str:
        """What the compiler said, over all attempts."""
        return "\n".join(attempt.build_log for attempt in self.attempts if attempt.build_log)


def check(status: int) -> None:
    """Raise the thread's last error, unless `status` is success."""
    if status == 0:
        return
    error = library.clgemm_last_error().contents
    attempts = tuple(
        Attempt(
            variant=text(attempt.variant),
            options=text(attempt.options),
            status=attempt.status,
            reason=text(attempt.reason),
            build_log=text(attempt.build_log),
            source_path=text(attempt.source_path),
        )
        for attempt in (error.attempts[i].contents for i in range(error.attempt_count))
    )
    raise Error(text(error.message), status, attempts, bool(error.output_modified))
