"""A report as a multipart form."""

from typing import Annotated

from fastapi import File, UploadFile
from pydantic import Field

from roadtriage_ingest.reporting.form import ReportForm


class ReportUpload(ReportForm):
    photo: UploadFile | None = Field(None, description="JPEG, PNG, WebP or HEIC.")

    def photo_bytes(self) -> bytes | None:
        """A browser sends a part with no name and no content when no file was chosen."""
        return self.photo.file.read() if self.photo and (self.photo.filename or self.photo.size) else None


Upload = Annotated[ReportUpload, File()]
