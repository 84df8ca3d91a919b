"""A FastAPI app whose operations answer with what the framework parsed from the request."""

import json
from typing import Annotated

from fastapi import FastAPI, Form, Path, Query, Request, UploadFile
from pydantic import BaseModel, StrictInt

app = FastAPI(generate_unique_id_function=lambda route: route.name)

STRINGS = {"type": "array", "items": {"type": "string"}}
FILTER = {
    "type": "object",
    "properties": {"colour": {"type": "string"}, "größe": {"type": "string"}},
}


def capability(**more):
    block = {"version": 1, "enabled": True, "scope": "echo.use", "risk": {"level": "low"}}
    return {"x-agent-capability": block, **more}


def with_query(name, **declaration):
    """For a query parameter that FastAPI cannot declare."""
    return capability(parameters=[{"name": name, "in": "query", **declaration}])


def described(file: UploadFile):
    return {"name": file.filename, "type": file.content_type, "hex": file.file.read().hex()}


@app.post("/file", openapi_extra=capability())
def upload_file(file: UploadFile):
    return described(file)


@app.post("/files", openapi_extra=capability())
def upload_files(files: list[UploadFile]):
    return [described(file) for file in files]


@app.post("/form", openapi_extra=capability())
def urlencoded_form(
    request: Request,
    größe: Annotated[str, Form()],
    tags: Annotated[list[str], Form()],
):
    return {"type": request.headers["content-type"], "größe": größe, "tags": tags}


@app.post("/multipart", openapi_extra=capability())
def multipart_form(
    größe: Annotated[str, Form()],
    tags: Annotated[list[str], Form()],
    reçu: UploadFile,
):
    return {"größe": größe, "tags": tags, "reçu": described(reçu)}


@app.get("/exploded", openapi_extra=capability())
def exploded_list(tags: Annotated[list[str], Query()]):
    return tags


def query_pairs(request: Request):
    return request.query_params.multi_items()


for tool, extra in {
    "exploded_object": with_query("filter", style="form", explode=True, schema=FILTER),
    "comma_list": with_query("tags", style="form", explode=False, schema=STRINGS),
    "space_list": with_query("tags", style="spaceDelimited", explode=False, schema=STRINGS),
    "pipe_list": with_query("tags", style="pipeDelimited", explode=False, schema=STRINGS),
    "deep_object": with_query("filter", style="deepObject", explode=True, schema=FILTER),
}.items():
    app.add_api_route(f"/{tool}", query_pairs, name=tool, openapi_extra=extra)


@app.get("/reserved", openapi_extra=with_query("q", allowReserved=True, schema={"type": "string"}))
def reserved_query(request: Request):
    return {"pairs": query_pairs(request), "raw": request.scope["query_string"].decode()}


@app.get("/json", openapi_extra=with_query("filter", content={"application/json": {"schema": FILTER}}))
def json_query(request: Request):
    return [[name, json.loads(text)] for name, text in query_pairs(request)]


class Line(BaseModel):
    quantity: StrictInt


class Order(BaseModel):
    count: StrictInt
    lines: list[Line]


@app.post("/shelves/{shelf}/orders", openapi_extra=capability())
def integers(request: Request, shelf: int, page: int, order: Order):
    # Pydantic would read the text `12.0` as an integer, so the target is given as it came.
    return {"target": f"{request.url.path}?{request.url.query}", "order": order}


@app.get("/documents/{name:path}", openapi_extra=capability())
def slashed_path(request: Request, name: Annotated[str, Path(pattern="^[^/]+/[^/]+/[^/]+$")]):
    return {"name": name, "raw": request.scope["raw_path"].decode()}
