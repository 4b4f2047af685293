package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// This file has what the real API is documented or reported to refuse, in its words.

const (
	maxMarks      = 4
	maxImageBytes = 5 << 20
	// An image may have maxImageSide, or smallImageSide in a request with more than manyImages.
	maxImageSide   = 8000
	smallImageSide = 2000
	manyImages     = 20
)

var (
	toolName     = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,128}$`)
	propertyName = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
	pdfPage      = regexp.MustCompile(`/Type\s*/Page\b`)

	metaschema = sync.OnceValue(func() *jsonschema.Schema {
		compiler := jsonschema.NewCompiler()
		// The API does not hold patterns to Go's syntax.
		compiler.UseRegexpEngine(func(string) (jsonschema.Regexp, error) { return toolName, nil })
		return compiler.MustCompile("https://json-schema.org/draft/2020-12/schema")
	})
)

// refusal is the API's answer to a request that breaks a rule, or nil.
func (r APIRequest) refusal() *Reply {
	if len(r.Body) > r.bodyLimit() {
		return &Reply{Status: http.StatusRequestEntityTooLarge, ErrorType: "request_too_large", Message: "Request exceeds the maximum size"}
	}
	if err := cmp.Or(r.checkTools(), r.checkMarks(), r.checkBlocks()); err != nil {
		return &Reply{Status: http.StatusBadRequest, ErrorType: "invalid_request_error", Message: err.Error()}
	}
	return nil
}

func (r APIRequest) bodyLimit() int {
	switch {
	case strings.HasPrefix(r.Path, "/model/"): // Bedrock.
		return 20e6
	case strings.Contains(r.Path, "/projects/"): // Vertex.
		return 30e6
	}
	return 32e6
}

// mediaLimit is the most images, and the most pages of PDF. It takes every Haiku for a model with a small context.
func (r APIRequest) mediaLimit() int {
	if strings.Contains(r.Model, "haiku") {
		return 100
	}
	return 600
}

func (r APIRequest) checkTools() error {
	seen := map[string]bool{}
	for i, tool := range r.Tools {
		if seen[tool.Name] {
			return errors.New("tools: Tool names must be unique")
		}
		seen[tool.Name] = true
		if !toolName.MatchString(tool.Name) {
			return fmt.Errorf("tools.%d.custom.name: String should match pattern '%s'", i, toolName)
		}
		if err := checkSchema(tool.Schema); err != nil {
			return fmt.Errorf("tools.%d.custom.input_schema%w", i, err)
		}
	}
	return nil
}

func checkSchema(source json.RawMessage) error {
	var schema struct {
		Type                json.RawMessage
		OneOf, AnyOf, AllOf json.RawMessage
		Properties          map[string]json.RawMessage
	}
	if json.Unmarshal(source, &schema) != nil || string(schema.Type) != `"object"` {
		return errors.New(".type: Input should be 'object'")
	}
	if schema.OneOf != nil || schema.AnyOf != nil || schema.AllOf != nil {
		return errors.New(": input_schema does not support oneOf, allOf, or anyOf at the top level")
	}
	for name := range maps.Keys(schema.Properties) {
		if !propertyName.MatchString(name) {
			return fmt.Errorf(".properties: Property keys should match pattern '%s'", propertyName)
		}
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(source))
	if err != nil || metaschema().Validate(value) != nil {
		return errors.New(": JSON schema is invalid. It must match JSON Schema draft 2020-12")
	}
	return nil
}

func (r APIRequest) markLifetimes() []string {
	var lifetimes []string
	for _, piece := range r.pieces() {
		if piece.mark != nil {
			lifetimes = append(lifetimes, piece.mark.lifetime())
		}
	}
	return lifetimes
}

func (r APIRequest) checkMarks() error {
	lifetimes := r.markLifetimes()
	if len(lifetimes) > maxMarks {
		return fmt.Errorf("A maximum of 4 blocks with cache_control may be provided. Found %d", len(lifetimes)) //nolint:staticcheck // The API's words.
	}
	if short := slices.Index(lifetimes, "5m"); short >= 0 && slices.Contains(lifetimes[short:], "1h") {
		return errors.New("cache_control.ttl: a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block")
	}
	return nil
}

func (r APIRequest) checkBlocks() error {
	var all content
	for _, message := range r.Messages {
		for _, block := range message.Content {
			all = append(all, block)
			all = append(all, slices.DeleteFunc(slices.Clone(block.Content), func(inner contentBlock) bool { return inner.Type == "text" })...)
		}
	}
	images := slices.DeleteFunc(slices.Clone(all), func(block contentBlock) bool { return block.Type != "image" })
	if len(images) > r.mediaLimit() {
		return fmt.Errorf("too much media: 0 document pages + %d images > %d", len(images), r.mediaLimit())
	}
	pages := 0
	for i, block := range all {
		var err error
		switch block.Type {
		case "text":
			err = checkText(block.Text)
		case "image":
			err = checkImage(block, len(images))
		case "document":
			pages += len(pdfPage.FindAll(block.Source.Data, -1))
			err = checkPDF(block.Source.Data, pages, r.mediaLimit())
		}
		if err != nil {
			return fmt.Errorf("messages.0.content.%d%w", i, err)
		}
	}
	return nil
}

func checkText(text string) error {
	if text == "" {
		return errors.New(": text content blocks must be non-empty")
	}
	if strings.TrimSpace(text) == "" {
		return errors.New(": text content blocks must contain non-whitespace text")
	}
	return nil
}

func checkImage(block contentBlock, images int) error {
	header, format, err := image.DecodeConfig(bytes.NewReader(block.Source.Data))
	side := max(header.Width, header.Height)
	switch {
	case err != nil:
		return errors.New(".image.source.base64.data: Could not process image")
	case "image/"+format != block.Source.MediaType:
		return fmt.Errorf(".image.source.base64.data: Image does not match the provided media type %s", block.Source.MediaType)
	case len(block.Source.Data)*4/3 > maxImageBytes:
		return errors.New(".image.source.base64: image exceeds 5 MB maximum")
	case side > maxImageSide:
		return fmt.Errorf(".image.source.base64.data: At least one of the image dimensions exceed max allowed size: %d pixels", maxImageSide)
	case side > smallImageSide && images > manyImages:
		return fmt.Errorf(".image.source.base64.data: At least one of the image dimensions exceed max allowed size for many-image requests: %d pixels", smallImageSide)
	}
	return nil
}

func checkPDF(data []byte, pagesSoFar, limit int) error {
	if bytes.Contains(data, []byte("/Encrypt")) {
		return errors.New(".pdf.source.base64.data: The PDF specified is password protected")
	}
	if pagesSoFar > limit {
		return fmt.Errorf(".pdf.source.base64.data: A maximum of %d PDF pages may be provided", limit)
	}
	return nil
}
