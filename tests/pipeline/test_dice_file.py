import pytest

from farkle.kernels.errors import FarkleError
from farkle.pipeline.dice_file import read_dice_file
from farkle.pipeline.dice_names import written_dice

OWNED = "odd:2,devils-head,6-0-1-1-6-4"


def read(tmp_path, content):
    (tmp_path / "dice.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return written_dice(read_dice_file(tmp_path / "dice.txt"))


@pytest.mark.parametrize(
    "content",
    [
        OWNED,
        "odd\nodd\n\nDevil's head die\n6-0-1-1-6-4\n",
        "# From Trosky, 2 of them\r\n2x Odd die  # bought, 3 left\r\ndevils-head, 6-0-1-1-6-4 // mine\r\n",
        "My dice:\n- Odd die (x2)\n- Devil\u2019s head\n* 6-0-1-1-6-4\n",
        "1. odd: 2\n2) devils-head\n3. 6-0-1-1-6-4",
        "odd,2\ndevils-head,1\npie,0\n6-0-1-1-6-4,1\n",
        "2\todd\n1\tdevils-head\n1\t6-0-1-1-6-4\n",
        '\ufeff"Die","Count","Note"\r\n"Odd die","2","a; b, c"\r\n,,\r\nDevil\'s head,1\r\n6-0-1-1-6-4,1.0,\r\n',
        "sep=;\nHenry's bag;;\n;;\n#;Qty;Name\n1;2;odd\n2;1;devils-head\n3;1,0;6-0-1-1-6-4\n;4;Total\n",
        "Die,Amount paid,Count\nodd,40,2\ndevils-head,300,1\n6-0-1-1-6-4,5,1\n",
        "Owned since,Quantity wanted,Type,Die,Qty\n2025,6,loaded,odd,2\n2026,6,,devils-head,1\n,,,6-0-1-1-6-4,1\n",
        "Item #,Link,Die,Count\n#1,https://example.org/a#b,odd,2\n#2,,devils-head,1\n#3,// no,6-0-1-1-6-4,1\n",
        'Die,Note,Count\nodd,"won in Trosky,\r\n\r\npie, 3",2\n#pie,sold,1\ndevils-head,#1,1\n6-0-1-1-6-4,,1',
        "Note;Die;Count\nbought, 3 left;odd;2\n;devils-head;1 # the best\n;6-0-1-1-6-4;1\n",
        "# one die, count\nMy dice # all, so far\nodd:2, devils-head\n6-0-1-1-6-4\n",
        "Name,Found in\nodd:2,Trosky\ndevils-head,\n6-0-1-1-6-4,Kuttenberg\n",
        "Dice\tOwned\r\nodd\t2\r\nDevil\u2019s head\t1\r\n6-0-1-1-6-4\t1\r\n".encode("utf-16"),
        "odd;2\rDevil\u2019s head;1\r6-0-1-1-6-4;1\r".encode("cp1252"),
    ],
    ids=repr,
)
def test_files_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content) == OWNED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("odd\n\nwieghted\n", "line 3: 'wieghted' is no die; the nearest is weighted"),
        ("# nothing yet\n", "lists no dice"),
        ("1,odd\n2,pie\n3,lucky\n", "may be counts or the rows' numbers"),
        ("odd,2,pie\n", "line 1: cannot tell which number is a count"),
        ("Die,Price\nodd,20\n", "line 2: cannot tell whether the number here is a count"),
        ("Die,Amount paid\nodd,20\n", "line 2: cannot tell whether the number here is a count"),
        ("Die,Amount,Quantity\nodd,20,2\n", "cannot tell whether to read 'Amount' or 'Quantity'"),
        ('Die,Count,Note\nodd,2,"won\npie,1,\n', "line 2: a quotation mark is never closed"),
        ('Die,Note,Count\nodd,"a\nb",2\npei,,1\n', "line 4: 'pei' is no die"),
        ("Die,Count\nodd,\n", "line 2: the count of 'odd' must be a whole number"),
        ("Die,Count\nodd,-1\n", "must be a whole number"),
        ("Die,Count\nodd:2,3\n", "beside the name of one die"),
        (b"PK\x03\x04\x14\x00\x00\x00", "save it as text or as CSV"),
    ],
    ids=repr,
)
def test_what_is_unclear_is_refused(tmp_path, content, message):
    with pytest.raises(FarkleError, match=message):
        read(tmp_path, content)
