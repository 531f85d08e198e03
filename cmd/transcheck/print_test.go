package main

import (
	"strings"
	"testing"
)

func TestExcerptKeepsTheCaretOnItsCharacter(t *testing.T) {
	long := strings.Repeat("é", 500)
	for _, before := range []string{"", "ab", "\t\ta", "\x1b[31m", long} {
		line, indent := excerpt(before+"!"+long, len([]rune(before))+1)
		if runes := []rune(line); len(runes) > 150 || runes[len(indent)] != '!' || strings.Contains(line, "\x1b") {
			t.Errorf("after %.20q: %q under %q", before, indent, line)
		}
	}
}
