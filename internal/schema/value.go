package schema

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file finds what is valid JSON, but means different things to different readers.

const hugeNumberProblem = "a number may have 400 characters, and an exponent of three digits"

var longExponent = regexp.MustCompile(`[eE][+-]?0*[1-9]\d{3}`)

// hugeNumber would keep the validator, which computes with exact fractions, busy or make it panic.
func hugeNumber(number string) bool {
	return len(number) > 400 || strings.ContainsAny(number, "eE") && longExponent.MatchString(number)
}

func checkNumbers(value any) error {
	if path, found := findHugeNumber(value); found {
		slices.Reverse(path)
		return fmt.Errorf("at %s: %s", pointer(path), hugeNumberProblem)
	}
	return nil
}

// findHugeNumber returns its path in decoded JSON, innermost step first.
func findHugeNumber(value any) ([]string, bool) {
	switch v := value.(type) {
	case json.Number:
		return nil, hugeNumber(string(v))
	case map[string]any:
		for key, child := range v {
			if path, found := findHugeNumber(child); found {
				return append(path, key), true
			}
		}
	case []any:
		for i, child := range v {
			if path, found := findHugeNumber(child); found {
				return append(path, strconv.Itoa(i)), true
			}
		}
	}
	return nil, false
}

// writtenKeys counts the colons outside strings.
func writtenKeys(source []byte) (keys int) {
	for i, quoted := 0, false; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == ':' && !quoted:
			keys++
		}
	}
	return keys
}

func decodedKeys(value any) (keys int) {
	switch v := value.(type) {
	case map[string]any:
		for _, child := range v {
			keys += 1 + decodedKeys(child)
		}
	case []any:
		for _, child := range v {
			keys += decodedKeys(child)
		}
	}
	return keys
}
