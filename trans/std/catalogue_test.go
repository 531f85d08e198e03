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
	"transcheck/trans/syntax"
)

var update = flag.Bool("update", false, "write docs/catalogue.md and docs/catalogue anew")

const (
	docsDir   = "../../docs"
	generated = "<!-- Generated from trans/std and its testdata by: go test ./trans/std -run Catalogue -update -->\n\n"
	indexHead = `# The standard rules

Run any of these with ` + "`transcheck apply NAME PROG`" + `. Each name links to its source, with a program that it rewrites
and one that it leaves alone. For a good default, use [optimize](catalogue/strategies.md#optimize).

Each is an ordinary file in [trans/std](../trans/std), which you may copy and change. [Rules](rules.md) and
[Formulas](formulas.md) explain the notation. ` + "`transcheck rules`" + ` says which rules are proved and lists the macros,
and ` + "`transcheck rules NAME`" + ` prints any of them.
`
	topicNote = "This is one topic of [the standard rules](../catalogue.md). In a rule, `if` says where it is legal, " +
		"and `choose` where it\nis profitable.\n"
)

// TestCatalogue runs testdata/N_TOPIC.txtar. Each makes the page docs/catalogue/TOPIC.md, under its opening text, and a
// table in the index, docs/catalogue.md. Their files come in pairs: `NAME`, with any settings such as `size=2`, must be
// rewritten correctly, and `NAME refuses` must not be.
func TestCatalogue(t *testing.T) {
	items, err := trans.Library().Items()
	if err != nil {
		t.Fatal(err)
	}
	c := &catalogue{T: t, items: items, fileOf: map[string]string{}, shown: map[string]bool{}, tried: map[string]bool{}}
	for _, item := range items {
		c.fileOf[item.Name] = filepath.Base(item.File)
	}
	c.index.WriteString(indexHead)
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		c.topic(path)
	}
	for _, item := range items {
		if item.Keyword == "rule" && !c.tried[item.Name] {
			t.Errorf("no example in testdata shows the rule %s", item.Name)
		}
	}
	c.compare("catalogue.md", c.index.String())
}

type catalogue struct {
	*testing.T
	items  []syntax.Item
	index  strings.Builder
	page   strings.Builder   // of the current topic
	path   string            // of that page, within docs
	fileOf map[string]string // by item
	shown  map[string]bool   // files
	tried  map[string]bool   // rules
}

func (c *catalogue) topic(path string) {
	archive, err := txtar.ParseFile(path)
	if err != nil || len(archive.Files)%2 != 0 {
		c.Fatalf("%s: want pairs of files (%v)", path, err)
	}
	_, name, _ := strings.Cut(strings.TrimSuffix(filepath.Base(path), ".txtar"), "_")
	title, introduction, _ := strings.Cut(strings.TrimLeft(string(archive.Comment), "# "), "\n")
	c.path = "catalogue/" + name + ".md"
	c.page.Reset()
	fmt.Fprintf(&c.page, "# %s\n\n%s%s", title, topicNote, introduction)
	fmt.Fprintf(&c.index, "\n## %s\n\n| name | does |\n|---|---|\n", title)
	for i := 0; i < len(archive.Files); i += 2 {
		c.entry(archive.Files[i], archive.Files[i+1])
	}
	c.compare(c.path, c.page.String())
}

// list adds a row to the index for each rule and strategy of a file, with the first sentence of its comment.
func (c *catalogue) list(file, heading string) {
	for _, item := range c.items {
		if item.Keyword == "let" || c.fileOf[item.Name] != file {
			continue
		}
		sentence, _, _ := strings.Cut(item.Doc, ". ")
		cell := strings.ReplaceAll(strings.TrimSuffix(sentence, "."), "|", `\|`)
		fmt.Fprintf(&c.index, "| [%s](%s#%s) | %s |\n", item.Name, c.path, heading, cell)
	}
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
		heading := strings.TrimSuffix(file, ".trans")
		c.list(file, heading)
		fmt.Fprintf(&c.page, "\n## %s\n\n```trans\n%s```\n", heading, source)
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

func (c *catalogue) compare(page, want string) {
	path := filepath.Join(docsDir, page)
	want = generated + want
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
			c.Fatal(err)
		}
	}
	written, err := os.ReadFile(path)
	if diff := cmp.Diff(string(written), want); err != nil || diff != "" {
		c.Errorf("docs/%s is stale; check this and run with -update (%v):\n%s", page, err, diff)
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
