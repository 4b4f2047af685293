package claude

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"unicode"

	"claudecode-mcp/internal/claude/wire"
	"claudecode-mcp/internal/text"
)

// The lifetimes of an entry in the API's cache.
const (
	fiveMinutes = wire.DefaultLifetime
	oneHour     = "1h"
)

// UsualLifetime is for users who have not chosen. On a subscription the CLI's marks would live an hour,
// at twice the price, although a one-shot call never returns.
const UsualLifetime = fiveMinutes

// ErrMarkRefused is the API's refusal of a request in which we have set a cache mark.
var ErrMarkRefused = errors.New("the API refused the cache marks")

// CacheLifetime is the lifetime that our cache mark must have, the same as the CLI's. "" forbids a mark.
func (s *Session) CacheLifetime() string { return s.cacheLifetime }

// settleCache puts the user's choice in the place of the lifetime that the CLI was started with.
func (s *Session) settleCache(settings wire.Settings) error {
	getenv := func(name string) string {
		if value, set := settings.Variable(name); set {
			return value
		}
		return os.Getenv(name)
	}
	if cachingIsOff(getenv, settings.Applied.Model) {
		return nil
	}
	chosen := chosenLifetime(getenv, settings.UsersLifetime(), s.account.Provider)
	s.cacheLifetime = cmp.Or(chosen, s.request.CacheLifetime)
	if s.cacheLifetime == s.request.CacheLifetime {
		return nil
	}
	err := s.conn.Exchange(s.ctx, startLimit, s.beforePrompt, wire.SetCacheLifetime(chosen))
	if _, isRefused := errors.AsType[wire.Refusal](err); isRefused {
		s.cacheLifetime = ""
		return nil
	}
	return err
}

func cachingIsOff(getenv func(string) string, model string) bool {
	for word := range strings.FieldsFuncSeq(model, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if text.IsOn(getenv("DISABLE_PROMPT_CACHING_" + strings.ToUpper(word))) { // Such as _OPUS.
			return true
		}
	}
	return text.IsOn(getenv("DISABLE_PROMPT_CACHING"))
}

// chosenLifetime follows the CLI's order.
func chosenLifetime(getenv func(string) string, setting, provider string) string {
	if text.IsOn(getenv("FORCE_PROMPT_CACHING_5M")) {
		return fiveMinutes
	}
	for _, lifetime := range []string{getenv("CLAUDE_CODE_PROMPT_CACHE_TTL"), setting} {
		if lifetime == fiveMinutes || lifetime == oneHour {
			return lifetime
		}
	}
	onBedrock := provider == "bedrock" && text.IsOn(getenv("ENABLE_PROMPT_CACHING_1H_BEDROCK"))
	if onBedrock || text.IsOn(getenv("ENABLE_PROMPT_CACHING_1H")) {
		return oneHour
	}
	return ""
}

func (s *Session) refusedOurMark(result wire.Result) bool {
	return s.marked && result.APIErrorStatus == 400 && strings.Contains(result.Text, "cache_control")
}
