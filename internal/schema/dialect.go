package schema

import (
	"encoding/json"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// This file says what the CLI's validator, which runs in JavaScript, judges exactly as ours does.

// inherited are the names that every JavaScript object seems to have.
var inherited = []string{
	"__proto__", "constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString",
	"toString", "valueOf", "__defineGetter__", "__defineSetter__", "__lookupGetter__", "__lookupSetter__",
}

func oddName(name string) bool { return slices.Contains(inherited, name) }

// plainValue reports whether the CLI can compare with a value of const or enum.
func plainValue(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		for name, child := range v {
			if oddName(name) || !plainValue(child) {
				return false
			}
		}
	case []any:
		return !slices.ContainsFunc(v, func(child any) bool { return !plainValue(child) })
	case json.Number:
		exact, _ := new(big.Rat).SetString(string(v))
		return float(exact) != nil && (exact.Sign() != 0 || v[0] != '-') // -0 would hide a repeated 0.
	}
	return true
}

// float returns nil for a number that JavaScript would round.
func float(exact *big.Rat) *float64 {
	if exact == nil {
		return nil
	}
	rounded, _ := exact.Float64()
	reread, ok := new(big.Rat).SetString(strconv.FormatFloat(rounded, 'g', -1, 64))
	if !ok || reread.Cmp(exact) != 0 || math.Abs(rounded) >= 1<<53 {
		return nil
	}
	return &rounded
}

// plainDivisor leaves out fractions: in floating point, 0.07 is no multiple of 0.01.
func plainDivisor(divisor *big.Rat) *float64 {
	if divisor == nil || !divisor.IsInt() {
		return nil
	}
	return float(divisor)
}

// The part of JavaScript's Unicode mode that we are sure of. That mode refuses much that is common,
// such as \- and [\w-.], and one such pattern makes the CLI refuse the whole schema.
const (
	escapedChar = `\\[tnrfv^$\\.*+?()\[\]{}|/]|\\x[[:xdigit:]]{2}|` +
		`\\u(?:[0-9a-cA-CefEF][[:xdigit:]]{3}|[dD][0-7][[:xdigit:]]{2})`
	charSet    = `\\[dDwWsS]|\\[pP]\{(?:L[ultmo]?|M[nce]?|N[dlo]?|P[cdseifo]?|S[mcko]?|Z[slp]?|Letter)\}`
	classChar  = `(?:[^\\\]\[-]|\\-|` + escapedChar + `)`
	class      = `\[\^?-?(?:` + classChar + `-` + classChar + `|` + classChar + `|` + charSet + `)*-?\]`
	quantifier = `(?:(?:[*+?]|\{\d{1,4}(?:,\d{0,4})?\})\??)?`
	atom       = `[^\\\[\](){}*+?|^$]|` + escapedChar + `|` + charSet + `|` + class + `|\)`
)

var (
	unicodeModeSyntax = regexp.MustCompile(
		`^(?:(?:` + atom + `)` + quantifier + `|[|^$]|\\[bB]|\((?:\?(?:[:=!]|<[=!]))?)*$`)
	patternToken = regexp.MustCompile(`\\.|\[(?:\\.|[^\]])*\]|\(\?<?[=!]|\(|\)[*+?{]?`)
)

func plainPattern(pattern jsonschema.Regexp) bool {
	if !unicodeModeSyntax.MatchString(pattern.String()) {
		return false
	}
	// A lookaround cannot be repeated.
	var open []string
	for _, token := range patternToken.FindAllString(pattern.String(), -1) {
		switch token[0] {
		case '(':
			open = append(open, token)
		case ')':
			if len(open) == 0 || len(token) > 1 && open[len(open)-1] != "(" {
				return false
			}
			open = open[:len(open)-1]
		}
	}
	return true
}
