"""Archives of test data that are committed."""


def anonymous(member):
    """A filter for `TarFile.add` that leaves out whose machine made the file."""
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)
