"""${message}"""

import sqlalchemy as sa
from alembic import op

revision = ${repr(up_revision)}
down_revision = ${repr(down_revision)}


def upgrade() -> None:
% for line in (upgrades or "pass").strip().splitlines():
% if "# ###" not in line:
${line}
% endif
% endfor
