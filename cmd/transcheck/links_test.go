package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	markdownLink = regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)\s]*))?\)`) // to a file of ours: path, anchor
	headingLine  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor  = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// TestLinks checks that each link in the docs leads to a file and a heading that exist.
func TestLinks(t *testing.T) {
	for _, pattern := range []string{"/*.md", "/docs/*.md", "/docs/*/*.md"} {
		pages, _ := filepath.Glob(repository + pattern)
		if len(pages) == 0 {
			t.Errorf("no page fits %s", pattern)
		}
		for _, page := range pages {
			for _, link := range markdownLink.FindAllStringSubmatch(prose(t, page), -1) {
				target, anchor := page, link[2]
				if link[1] != "" {
					target = filepath.Join(filepath.Dir(page), link[1])
				}
				if _, err := os.Stat(target); err != nil {
					t.Errorf("%s: %v", page, err)
				} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
					t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
				}
			}
		}
	}
}

// prose returns a page without its fenced blocks.
func prose(t *testing.T, page string) string {
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	var kept strings.Builder
	for _, b := range splitPage(string(text)) {
		if b.opening == "" {
			kept.WriteString(b.body)
		}
	}
	return kept.String()
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(t *testing.T, page string) []string {
	var names []string
	for _, heading := range headingLine.FindAllStringSubmatch(prose(t, page), -1) {
		name := notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(name, " ", "-"))
	}
	return names
}
