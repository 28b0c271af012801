"""A secret is masked in the forms that tools give it, and by the names that programs use."""

import base64
import html
import json
import random
import re
import shlex
import string
import subprocess
from pathlib import Path
from urllib.parse import quote, quote_plus
from xml.sax.saxutils import quoteattr

import pytest

from easytask_tui.config import sensitive
from easytask_tui.config.sensitive import shown_value
from easytask_tui.engine.model.attempts import Ending
from easytask_tui.runners.masking import Masks
from tests.runners.test_masking import SECRET, taker_of

ALPHABET = string.ascii_letters + string.digits + string.punctuation + " é密😀"


def by_bash(script, locale="C.UTF-8"):
    def printed(password):
        environment = {"P": password, "LC_ALL": locale}
        done = subprocess.run(
            ["/bin/bash", "-c", f"exec 2>&1; {script}"], env=environment, stdout=subprocess.PIPE
        )
        return done.stdout.decode()

    return printed


def in_base64(before="", after="", encode=base64.b64encode):
    return lambda password: encode(f"{before}{password}{after}".encode()).decode()


ENCODINGS = {
    "as it is": str,
    "URL": lambda password: quote(password, safe=""),
    "URL path": quote,
    "URL form": quote_plus,
    "URL in lower case": lambda password: re.sub("%..", lambda code: code[0].lower(), quote_plus(password)),
    "URL by JavaScript": lambda password: quote(password, safe="!'()*"),
    "URL in a URL": lambda password: quote(quote(password, safe="")),
    "JSON": json.dumps,
    "JSON in UTF-8": lambda password: json.dumps(password, ensure_ascii=False),
    "JSON by PHP": lambda password: json.dumps(password).replace("/", r"\/"),
    "JSON by Go": lambda password: re.sub(
        "[<>&]", lambda sign: f"\\u{ord(sign[0]):04x}", json.dumps(password)
    ),
    "JSON in JSON": lambda password: json.dumps(json.dumps(password, ensure_ascii=False), ensure_ascii=False),
    "repr": repr,
    "repr of bytes": lambda password: repr(password.encode()),
    "HTML": html.escape,
    "XML": quoteattr,
    "SQL": lambda password: password.replace("'", "''"),
    "CSV": lambda password: password.replace('"', '""'),
    "shlex": shlex.quote,
    "set -x": by_bash('set -x; : "--password=$P"'),
    "set -x with no locale": by_bash('set -x; : "$P"', "C"),
    "printf %q": by_bash('printf %q "$P"'),
    "declare -p": by_bash("declare -p P"),
    "hex": lambda password: password.encode().hex(),
    "HEX": lambda password: password.encode().hex().upper(),
    "base64": in_base64(),
    "base64 of echo": in_base64(after="\n"),
    "base64 for URLs": in_base64(encode=base64.urlsafe_b64encode),
    "base64 in lines": in_base64("a-user-with-a-long-name:", encode=base64.encodebytes),
    **{f"basic auth of {user}": in_base64(f"{user}:", "@db") for user in ("ann", "anna", "annie")},
}


def written_in_pieces(masks, data, chance):
    shown = undecided = b""
    while data:
        size = chance.choice((1, 1, 2, 3, 7, 50))
        more, undecided = masks.split(undecided + data[:size])
        shown, data = shown + more, data[size:]
    return shown + masks.masked(undecided)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_random_password_is_masked_in_each_encoding_however_the_writes_are_split(encoding):
    chance, encode = random.Random(encoding), ENCODINGS[encoding]
    wrapping = len(encode("\u00e9" if "locale" in encoding else "x").encode())
    for _ in range(60):
        password = "".join(chance.choices(ALPHABET, k=chance.choice((8, 9, 10, 20, 70))))
        (masks := Masks()).add_secret(password, "file:x")
        line = f"before {encode(password)} after\n".encode()
        shown = written_in_pieces(masks, line, chance)
        assert shown == masks.masked(line), password
        assert re.fullmatch(rb"before .*\*\*\*.* after\n", shown, re.DOTALL), (password, shown)
        assert len(shown) <= len(b"before *** after\n") + wrapping + 4, (password, shown)


def test_a_whole_line_is_never_held_back():
    (masks := Masks()).add_secret("p@ss'w/rd 9", "file:x")
    for last in string.printable:
        assert masks.split(f"ends with {last}\n".encode())[1] == b""


def shown_by(variables, text, not_secret=()):
    (masks := Masks(not_secret)).add_variables(variables)
    return masks.masked_text(text)


@pytest.mark.parametrize(
    "name",
    [
        "DB_PASS",
        "PASS",
        "SSHPASS",
        "MYSQL_PWD",
        "SMTP_PW",
        "SECRET_KEY_BASE",
        "APP_KEY",
        "RAILS_MASTER_KEY",
        "SSH_PRIVATE_KEY",
        "apikey",
        "GPG_PASSPHRASE",
        "GITHUB_PAT",
        "REDISCLI_AUTH",
        "DB_PASSWORD_2",
        "API_TOKEN_PROD",
        "AIRFLOW__CORE__FERNET_KEY",
    ],
)
def test_these_names_are_secret_unless_the_setting_says_not(name):
    assert shown_by({name: "hunter22"}, "is hunter22") == f"is {shown_value(name, 'hunter22')}" == "is ***"
    assert (
        shown_by({name: "hunter22"}, "hunter22", [name])
        == shown_value(name, "hunter22", [name])
        == "hunter22"
    )


@pytest.mark.parametrize(
    "name",
    [
        "PWD",
        "OLDPWD",
        "S3_KEY",
        "SORT_KEY",
        "KEY",
        "BYPASS",
        "SSH_ASKPASS",
        "PASSWORD_FILE",
        "TOKEN_URL",
        "COMPAT",
        "PASSES",
    ],
)
def test_these_names_are_not(name):
    assert shown_by({name: "/srv/data"}, "/srv/data") == shown_value(name, "/srv/data") == "/srv/data"


def test_the_manual_lists_the_names():
    manual = (Path(__file__).parents[2] / "docs/commands.md").read_text()
    listed = (*sensitive.ENDINGS, *sensitive.LAST_WORDS, *sensitive.KINDS_OF_KEY, *sensitive.QUALIFIERS)
    assert set(listed) <= set(re.findall(r"\w+", manual.partition("### Masking")[2]))


@pytest.mark.parametrize(
    ("form", "written", "decoded"),
    [
        ("postgres://app:{}@db:5432/orders", "p%40ss%2Fword", "p@ss/word"),
        ("postgres://app:{}@db/orders", "p@ss/w#rd", None),
        ("mysql+pymysql://ann@corp:{}@db/orders", "hunter22", None),
        ("redis://:{0}@a:1;redis://:{0}@b:1", "hunter22", None),
        ("https://{}@example.org/repo.git", "ghp_0123456789abcdefghij", None),
        ("app:{}@tcp(db:3306)/orders", "hunter22", None),
        ("jdbc:postgresql://db/orders?user=app&password={}&ssl=true", "hunter22", None),
        ("host=db password='{}' user=app", "hunter 22", None),
        ("Server=db;Pwd={};Database=orders", "hunter22", None),
        ("-Xmx1g -Ddb.password={}", "hunter22", None),
    ],
)
def test_the_password_inside_a_value_is_masked_and_the_rest_is_shown(form, written, decoded):
    value = form.format(written)
    assert shown_by({"DATABASE_URL": value}, f"{value} {decoded or written}") == f"{form.format('***')} ***"
    assert shown_value("DATABASE_URL", value) == form.format("***")


def test_a_short_password_is_masked_only_beside_its_user():
    url = "amqp://guest:guest@mq/"
    assert shown_by({"URL": url}, f"guest at {url}") == "guest at amqp://***@mq/"


@pytest.mark.parametrize(
    "value",
    ["https://example.org:8443/to?mail=ann@example.org", "ssh://git@example.org/x", "a=bcdefgh,key=ijklmno"],
)
def test_a_value_with_no_password_is_shown(value):
    assert shown_by({"URL": value}, value) == shown_value("URL", value) == value


async def test_a_profiles_secrets_are_masked_in_its_own_trace_and_in_the_commands(host):
    host.restart(not_secret=["PAGE_TOKEN"])
    profile = 'set -x; DB_PASS="it\'s/mine"; DATABASE_URL=pg://app:p%40ssword@db; PAGE_TOKEN=page-17; S3_KEY=in/a.csv'
    host.write("profiles/db", profile)
    attempt = await host.run(
        'echo "$DB_PASS" $DATABASE_URL p@ssword ${E:PAGE_TOKEN} $S3_KEY $PWD', profile="db"
    )
    assert attempt.stdout == f"*** pg://app:***@db *** page-17 in/a.csv {host.root}\n"
    assert "DB_PASS='***'" in attempt.stderr and not re.search("mine|ssword", attempt.stderr)


@pytest.mark.parametrize(
    ("published", "got"),
    [
        ("$DATABASE_URL", "pg://app:p%40ssword@db"),
        ("$BUILT_URL", "pg://app:in-profile@db"),
        ("//app:open%2Fsesame%21@db", "//app:open%2Fsesame%21@db"),
        ('$(printf "app:$KEY" | base64)', base64.b64encode(b"app:open/sesame!").decode()),
        ('$(echo "$KEY" | base64)', base64.b64encode(b"open/sesame!\n").decode()),
    ],
)
async def test_a_secret_that_is_published_encoded_or_in_a_url_is_not_kept_and_arrives_whole(
    host, published, got
):
    host.write("key", "open/sesame!")
    host.write("profiles/db", "DATABASE_URL=pg://app:p%40ssword@db; PLAIN=in-profile")
    fields = {"profile": "db", "secrets": SECRET, "env": {"BUILT_URL": "pg://app:${E:PLAIN}@db"}}
    publisher = await host.run(f"echo key={published} > $EASYTASK_OUTPUT", **fields)
    assert "***" in publisher.end.values["key"]
    assert got[9:17] not in publisher.files.status.read_text()
    await (taker := taker_of(host, publisher)).ended()
    assert (host.read("got"), "***" in taker.stdout, got[9:17] in taker.stdout) == (f"{got}\n", True, False)


async def test_an_encoded_secret_that_has_changed_since_rejects_the_later_task(host):
    host.write("key", "open/sesame!")
    publisher = await host.run('echo key=$(printf "app:$KEY" | base64) > $EASYTASK_OUTPUT', secrets=SECRET)
    host.write("key", "something else")
    end = await taker_of(host, publisher).ended()
    assert (end.how, "not the value that was published" in end.detail) == (Ending.REJECTED, True)
