package main

// TestDocs executes the examples in README.md and docs/*.md.
//
// In a ```console block, each line that starts with "$ " is run by sh (a line that ends in a backslash goes on), and
// the lines up to the next are what it must print, standard error included. `echo $?` shows an exit status. In that
// output, a line of only … stands for any number of lines, and … within a line for any text.
//
// A page runs from top to bottom in its own copy of the repository's root. The first line of a block can say more:
//
//	```ir file=sum.ir          the block is written to sum.ir; if the repository has the file, they must be equal
//	```console needs=z3,gcc    the block is skipped without these tools, except in CI
//	```go example=FILE:NAME    the block must equal that Example function, which `go test` runs and checks
//
// To rewrite one page's stale output:
//
//	go test ./cmd/transcheck -run TestDocs/tutorial.md -update

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"transcheck/internal/testenv"
)

const repository = "../.."

func TestDocs(t *testing.T) {
	pages, err := filepath.Glob(repository + "/docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	readme, _ := filepath.Glob(repository + "/README.md")
	for _, path := range append(readme, pages...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			testPage(t, path)
		})
	}
}

func testPage(t *testing.T, path string) {
	if *update && !strings.Contains(flag.Lookup("test.run").Value.String(), "/") {
		t.Fatal("-update takes one page: -run TestDocs/NAME.md")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	dir := copyRoot(t, string(text))
	var updated strings.Builder
	for _, b := range splitPage(strings.ReplaceAll(string(text), "\r\n", "\n")) {
		switch {
		case b.option("file") != "":
			b.supply(t, dir)
		case strings.HasPrefix(b.opening, "```go"):
			b.compareWithExample(t)
		case strings.HasPrefix(b.opening, "```console"):
			t.Run("line_"+strconv.Itoa(b.line), func(t *testing.T) { b.execute(t, dir) })
		}
		updated.WriteString(b.opening + b.body + b.closing)
	}
	if *update {
		if err := os.WriteFile(path, []byte(updated.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// copyRoot returns a directory with a copy of each of the repository's folders that the page mentions.
func copyRoot(t *testing.T, page string) string {
	dir := t.TempDir()
	entries, err := os.ReadDir(repository)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range entries {
		if e.IsDir() && e.Name()[0] != '.' && strings.Contains(page, e.Name()+"/") {
			if err := os.CopyFS(filepath.Join(dir, e.Name()), os.DirFS(filepath.Join(repository, e.Name()))); err != nil {
				t.Fatal(err)
			}
		}
	}
	return dir
}

// A block is a fenced block, or the prose between two, which has no opening and no closing.
type block struct {
	line                   int
	opening, body, closing string
}

func splitPage(text string) []*block {
	blocks, number := []*block{{}}, 0
	for line := range strings.Lines(text) {
		number++
		switch last := blocks[len(blocks)-1]; {
		case !strings.HasPrefix(line, "```"):
			last.body += line
		case last.opening == "":
			blocks = append(blocks, &block{line: number, opening: line})
		default:
			last.closing = line
			blocks = append(blocks, &block{})
		}
	}
	return blocks
}

func (b *block) option(name string) string {
	for word := range strings.FieldsSeq(b.opening) {
		if value, ok := strings.CutPrefix(word, name+"="); ok {
			return value
		}
	}
	return ""
}

func (b *block) supply(t *testing.T, dir string) {
	name := b.option("file")
	if kept, err := os.ReadFile(filepath.Join(repository, name)); err == nil && string(kept) != b.body {
		if b.body = string(kept); !*update {
			t.Errorf("line %d: the block is not what %s holds", b.line, name)
		}
	}
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(b.body), 0o666); err != nil {
		t.Fatal(err)
	}
}

func (b *block) compareWithExample(t *testing.T) {
	file, name, _ := strings.Cut(b.option("example"), ":")
	source, err := os.ReadFile(filepath.Join(repository, file))
	function := regexp.MustCompile(`(?ms)^func ` + regexp.QuoteMeta(name) + `\(\) {$.*?^}\n`).FindString(string(source))
	if !strings.HasPrefix(name, "Example") || !strings.Contains(function, "// Output:") {
		t.Fatalf("line %d: a Go block must name an Example function that checks its output (%v)", b.line, err)
	}
	if b.body != function && !*update {
		t.Errorf("line %d: the block is not %s of %s", b.line, name, file)
	}
	b.body = function
}

type example struct{ command, output string }

func (b *block) examples(t *testing.T) []example {
	var examples []example
	for line := range strings.Lines(b.body) {
		switch last := len(examples) - 1; {
		case strings.HasPrefix(line, "$ "):
			examples = append(examples, example{command: line[2:]})
		case last < 0:
			t.Fatal("a console block must start with `$ `")
		case strings.HasSuffix(examples[last].command, "\\\n"):
			examples[last].command += line
		default:
			examples[last].output += line
		}
	}
	return examples
}

func (b *block) execute(t *testing.T, dir string) {
	for tool := range strings.FieldsFuncSeq(b.option("needs"), func(r rune) bool { return r == ',' }) {
		need(t, tool)
	}
	examples := b.examples(t)
	outputs := runExamples(t, dir, examples)
	b.body = ""
	for i, e := range examples {
		if got := outputs[i]; !fits(got, e.output) {
			if !*update {
				t.Errorf("$ %sprints:\n%s\nbut the page says:\n%s", e.command, got, e.output)
			}
			e.output = strings.TrimPrefix(strings.TrimSuffix(got, "\n")+"\n", "\n")
		}
		b.body += "$ " + e.command + e.output
	}
}

// runExamples runs the commands in one shell, and returns what each printed.
func runExamples(t *testing.T, dir string, examples []example) []string {
	const separator = "\x1e"
	var script strings.Builder
	for _, e := range examples {
		script.WriteString(strings.ReplaceAll(e.command, "go run ./cmd/transcheck ", "transcheck "))
		script.WriteString("last=$?; printf '" + separator + "'; (exit $last)\n")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, testenv.Tool(t, "sh"), "-c", script.String()+"exit 0")
	shell.Dir, shell.WaitDelay = dir, time.Second
	printed, err := shell.CombinedOutput()
	outputs := strings.Split(string(printed), separator)
	if err != nil || len(outputs) <= len(examples) {
		t.Fatalf("the shell stopped early (%v):\n%s", err, printed)
	}
	return outputs
}

// fits reports whether got is what a page shows, blanks at the ends of lines aside.
func fits(got, shown string) bool {
	lines := func(text string) []string {
		all := slices.Collect(strings.Lines(strings.TrimRight(text, "\n")))
		for i, line := range all {
			all[i] = strings.TrimRight(line, " \t\n") + "\n"
		}
		return all
	}
	pattern := "^"
	for _, line := range lines(shown) {
		if strings.TrimSpace(line) == "…" {
			pattern += `(?:.*\n)*`
		} else {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*")
		}
	}
	return regexp.MustCompile(pattern + "$").MatchString(strings.Join(lines(got), ""))
}

func TestFits(t *testing.T) {
	for _, c := range []struct {
		got, shown string
		want       bool
	}{
		{"a\nb\n", "a\nb\n", true},
		{"a \nb", "a\nb\n\n", true},
		{"a\nb\n", "a\n", false},
		{"a\n", "", false},
		{"a\nb\nc\nd\n", "a\n  …\nd\n", true},
		{"a\nb\nc\n", "a\n…\nd\n", false},
		{"took 3 ms\n", "took … ms\n", true},
		{"took\n3 ms\n", "took… ms\n", false},
		{"abc\n", "a.c\n", false},
	} {
		if got := fits(c.got, c.shown); got != c.want {
			t.Errorf("fits(%q, %q) = %v", c.got, c.shown, got)
		}
	}
}
