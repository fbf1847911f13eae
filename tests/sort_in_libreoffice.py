"""Sort a workbook's filter or table by its first column: sort_in_libreoffice.py IN OUT

Run it with a Python that has LibreOffice's `uno`, such as Debian's /usr/bin/python3.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.table import TableSortField


def connect(address):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    for _ in range(600):
        try:
            context = resolver.resolve(f"uno:{address}StarOffice.ComponentContext")
        except NoConnectException:
            time.sleep(0.1)
        else:
            return context.ServiceManager.createInstance("com.sun.star.frame.Desktop")
    raise TimeoutError("LibreOffice did not start.")


def sort(desktop, source, target):
    book = desktop.loadComponentFromURL(source, "_blank", 0, (PropertyValue("Hidden", 0, True, 0),))
    tables = book.DatabaseRanges
    filters = book.getPropertyValue("UnnamedDatabaseRanges")
    area = tables.getByIndex(0) if tables.Count else filters.getByTable(0)
    by_first = TableSortField()
    by_first.IsAscending = True
    fields = uno.Any("[]com.sun.star.table.TableSortField", (by_first,))
    how = PropertyValue("SortFields", 0, fields, 0), PropertyValue("ContainsHeader", 0, True, 0)
    area.ReferredCells.sort(how)
    book.storeToURL(target, (PropertyValue("FilterName", 0, "Calc MS Excel 2007 XML", 0),))


if __name__ == "__main__":
    address = f"pipe,name=termkernel{os.getpid()};urp;"
    with tempfile.TemporaryDirectory() as profile:
        words = [f"-env:UserInstallation={Path(profile).as_uri()}", f"--accept={address}"]
        with subprocess.Popen(["soffice", "--headless", *words]):
            desktop = connect(address)
            try:
                sort(desktop, *(Path(name).resolve().as_uri() for name in sys.argv[1:]))
            finally:
                desktop.terminate()
