package std_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/trans"
	"transcheck/trans/std"
)

var update = flag.Bool("update", false, "write docs/catalogue.md anew")

const (
	cataloguePath = "../../docs/catalogue.md"
	catalogueHead = `# The standard rules

Each is an ordinary file in [trans/std](../trans/std), shown here whole, with a program that ` + "`transcheck apply NAME`" + `
rewrites and one that it leaves alone. ` + "`if`" + ` says where a rule is sound, and ` + "`choose`" + ` where it pays.
[Rules](rules.md) and [formulas](formulas.md) have the notation; ` + "`transcheck rules NAME`" + ` prints any macro.

This page is made from those files and the examples in trans/std/testdata, by
` + "`go test ./trans/std -run Catalogue -update`" + `.
`
)

// TestCatalogue runs testdata/*.txtar, each a section of the catalogue under its opening text. Their files come in
// pairs: `NAME`, with any settings such as `size=2`, must be rewritten correctly, and `NAME refuses` must not be.
func TestCatalogue(t *testing.T) {
	items, err := trans.Library().Items()
	if err != nil {
		t.Fatal(err)
	}
	c := &catalogue{T: t, fileOf: map[string]string{}, shown: map[string]bool{}, tried: map[string]bool{}}
	for _, item := range items {
		c.fileOf[item.Name] = filepath.Base(item.File)
	}
	c.page.WriteString(catalogueHead)
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil || len(archive.Files)%2 != 0 {
			t.Fatalf("%s: want pairs of files (%v)", path, err)
		}
		fmt.Fprintf(&c.page, "\n%s", archive.Comment)
		for i := 0; i < len(archive.Files); i += 2 {
			c.entry(archive.Files[i], archive.Files[i+1])
		}
	}
	for _, item := range items {
		if item.Keyword == "rule" && !c.tried[item.Name] {
			t.Errorf("no example in testdata shows the rule %s", item.Name)
		}
	}
	c.compare()
}

type catalogue struct {
	*testing.T
	page   strings.Builder
	fileOf map[string]string // by item
	shown  map[string]bool   // files
	tried  map[string]bool   // rules
}

func (c *catalogue) entry(fires, refuses txtar.File) {
	words := strings.Fields(fires.Name)
	name, options := words[0], trans.Options{Set: map[string]string{}}
	for _, setting := range words[1:] {
		meta, value, _ := strings.Cut(setting, "=")
		options.Set[meta] = value
	}
	rules := load(c, name)
	result := rewrite(c.T, rules, c.parse(fires), options)
	if len(result.Rewrites) == 0 {
		c.Errorf("%s does not rewrite its example", name)
	}
	if other := rewrite(c.T, rules, c.parse(refuses), options); len(other.Rewrites) > 0 {
		c.Errorf("%s rewrites what it must refuse, to\n%s", name, text.Format(other.Program))
	}
	for _, match := range result.Rewrites {
		c.tried[match.Rule] = c.tried[match.Rule] || c.fileOf[match.Rule] == c.fileOf[name]
	}

	if file := c.fileOf[name]; !c.shown[file] {
		source, err := fs.ReadFile(std.Files, file)
		if err != nil {
			c.Fatal(err)
		}
		c.shown[file] = true
		fmt.Fprintf(&c.page, "\n### %s\n\n```trans\n%s```\n", strings.TrimSuffix(file, ".trans"), source)
	}
	fmt.Fprintf(&c.page, "\n`%s` rewrites the left to the right:\n\n```text\n%s```\n\nIt leaves this alone:\n\n```text\n%s```\n",
		strings.Join(words, " --set "), sideBySide(string(fires.Data), string(text.Format(result.Program))), refuses.Data)
}

func (c *catalogue) parse(file txtar.File) *ir.Program {
	prog, err := text.Parse(&ir.Source{Name: file.Name, Text: file.Data})
	if err != nil {
		c.Fatal(err)
	}
	return prog
}

func (c *catalogue) compare() {
	if *update {
		if err := os.WriteFile(cataloguePath, []byte(c.page.String()), 0o600); err != nil {
			c.Fatal(err)
		}
	}
	written, err := os.ReadFile(cataloguePath)
	if diff := cmp.Diff(string(written), c.page.String()); err != nil || diff != "" {
		c.Errorf("docs/catalogue.md is stale; check this and run with -update (%v):\n%s", err, diff)
	}
}

func sideBySide(left, right string) string {
	columns := [2][]string{strings.Split(left, "\n"), strings.Split(right, "\n")}
	height, width := max(len(columns[0]), len(columns[1])), 0
	for _, line := range columns[0] {
		width = max(width, utf8.RuneCountInString(line))
	}
	for i, lines := range columns {
		columns[i] = append(lines, make([]string, height-len(lines))...)
	}
	var b strings.Builder
	for row := range height - 1 {
		fmt.Fprintln(&b, strings.TrimRight(fmt.Sprintf("%-*s  |  %s", width, columns[0][row], columns[1][row]), " "))
	}
	return b.String()
}
