"""Where the official edition is published, in the order in which to ask."""

OFFICIAL_URLS = (
    "https://kdd.ics.uci.edu/databases/reuters21578/reuters21578.tar.gz",
    "https://archive.ics.uci.edu/static/public/137/reuters+21578+text+categorization+collection.zip",
    "http://www.daviddlewis.com/resources/testcollections/reuters21578/reuters21578.tar.gz",
)
