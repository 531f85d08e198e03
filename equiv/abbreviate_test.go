package equiv

import (
	"strings"
	"testing"
)

func TestALargeInputShowsWhatMatters(t *testing.T) {
	row := "[" + strings.Repeat("0, ", 32) + "0], "
	const short = `{"args": {"a": [0, 0, 0, 0, 0]}}`
	for input, want := range map[string]string{
		short: short,
		`{"args": {"a": [` + strings.Repeat(row, 32) + `[0, 0, 7]], "n": 3}, "read": [], "s": "a, [b"}`: `{"args": ` +
			`{"a": [[0 × 33] × 32, [0, 0, 7]], "n": 3}, "read": [], "s": "a, [b"} (the JSON has each element)`,
	} {
		if got := abbreviated(input); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got := abbreviated("[" + strings.Repeat("1, 2, ", 1000) + "3]"); !strings.HasSuffix(got, "… (the JSON has all 6003 bytes)") {
		t.Errorf("got %s", got)
	}
}
