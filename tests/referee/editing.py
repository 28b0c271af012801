"""Edits to a list of definitions. Each gives a new list."""

import json
import re

REFERRING = (
    "dependency",
    "after",
    "wait_for",
    "depends_on",
    "flow",
    "teardown_of",
    "success_when",
    "for_each",
    "env",
    "call",
)


def copy_of(documents):
    return json.loads(json.dumps(documents))


def find(documents, name):
    job, _, member = name.partition("/")
    document = next((each for each in documents if each["name"] == job), None)
    if member and document:
        return next((each for each in document.get("tasks", ()) if each["name"] == member), None)
    return document


def with_fields(documents, name, fields):
    """A field that is None is taken out."""
    documents = copy_of(documents)
    if document := find(documents, name):
        document.update(fields)
        for field in [field for field, value in fields.items() if value is None]:
            del document[field]
    return documents


def without(documents, name):
    documents = copy_of(documents)
    job, _, member = name.partition("/")
    if found := find(documents, name):
        (find(documents, job)["tasks"] if member else documents).remove(found)
    return documents


def with_added(documents, group, document):
    documents = copy_of(documents)
    if not group:
        documents.append(document)
    elif "tasks" in (found := find(documents, group) or {}):
        found["tasks"].append(document)
    return documents


def renamed(documents, name, new, says_so):
    """With every reference to it."""
    documents = copy_of(documents)
    document = find(documents, name)
    if not document:
        return documents
    job, _, member = name.partition("/")
    for each in documents:
        for part in (each, *each.get("tasks", ())):
            for field in set(REFERRING) & part.keys():
                is_inside = field not in ("after", "wait_for", "call") and not (
                    field == "dependency" and part is each
                )
                if field == "env":
                    part[field] = _replaced(
                        part[field], f"V:{name}", f"V:{job}/{new}" if member else f"V:{new}"
                    )
                if member and is_inside and each["name"] == job:
                    part[field] = _replaced(part[field], member, new)
                elif not is_inside and isinstance(part[field], str):
                    part[field] = _replaced(part[field], name, f"{job}/{new}" if member else new)
    document.pop("renamed_from", None)
    document |= {"name": new} | ({"renamed_from": member or job} if says_so else {})
    return documents


def _replaced(value, old, new):
    return json.loads(re.sub(rf"(?<![\w/]){old}(?!\w)", new, json.dumps(value)))
