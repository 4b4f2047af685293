package schema

import (
	"bytes"
	"cmp"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"fmt"
	"regexp"
	"strings"
)

// This file finds what is valid JSON, but means different things to different readers.

const hugeNumberProblem = "a number may have 400 characters, and an exponent of three digits"

var longExponent = regexp.MustCompile(`[eE][+-]?0*[1-9]\d{3}`)

// hugeNumber would keep the validator, which computes with exact fractions, busy or make it panic.
func hugeNumber(number string) bool {
	return len(number) > 400 || strings.ContainsAny(number, "eE") && longExponent.MatchString(number)
}

// checkUnambiguous takes valid JSON, and refuses a key that an object has twice, and a huge number.
func checkUnambiguous(source []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewReader(source), jsontext.AllowInvalidUTF8(true))
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return errors.New("an object has the same key twice")
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if token.Kind() == '0' && hugeNumber(token.String()) {
			return fmt.Errorf("at %.300s: %s", cmp.Or(decoder.StackPointer(), "/"), hugeNumberProblem)
		}
	}
}
