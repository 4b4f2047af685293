package glob

import "testing"

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		glob, name string
		want       bool
	}{
		{"src/**/*.py", "src/top.py", true},
		{"src/**/*.py", "src/a/b/deep.py", true},
		{"src/*.py", "src/a/deep.py", false},
		{"src/*.py", "lib/src/top.py", false},
		{"*.py", "src/a/deep.py", true},
		{"./*.py", "src/top.py", false},
		{"*.{png,jpg}", "shots/a.PNG", true},
		{"src/", "src/a/b", true},
		{"caf\u00e9*", "cafe\u0301.txt", true},
	} {
		if pattern, err := Parse(c.glob); err != nil || pattern.Match(c.name) != c.want {
			t.Errorf("%s on %s: want %v (%v)", c.glob, c.name, c.want, err)
		}
	}
}
