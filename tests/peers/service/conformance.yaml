# The tools that the conformance suite calls by name.
openapi: 3.1.0
info: {title: Conformance, version: "1"}
paths:
  /text:
    get:
      operationId: test_simple_text
      summary: Gets a text.
      x-agent-capability: &block {version: 1, enabled: true, scope: sample.read}
  /image:
    get:
      operationId: test_image_content
      summary: Gets an image.
      x-agent-capability: *block
  /audio:
    get:
      operationId: test_audio_content
      summary: Gets an audio file.
      x-agent-capability: *block
  /document:
    get:
      operationId: test_embedded_resource
      summary: Gets a document.
      x-agent-capability: *block
  /error:
    get:
      operationId: test_error_handling
      summary: Gets an error.
      x-agent-capability: *block
