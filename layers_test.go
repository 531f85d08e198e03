package transcheck_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers lists every package, from the bottom up. A package may import those of its own line and of the lines before
// it. A package under another's internal/ folder stands with that one.
var layers = [][]string{
	// Plumbing that knows nothing of programs.
	{"internal/words", "internal/parallel", "internal/safefile", "internal/jsonout", "internal/testenv", "solver"},
	{"ctl/graph"},
	{"ctl"},
	{"ir"},
	{"ir/text", "ir/libc", "ir/effects", "ir/linear", "ir/bounds", "ir/liveness", "ir/diff", "ir/link", "ir/interp", "ir/inputs"},
	// Plumbing that knows only ir.
	{"internal/smt", "internal/invariant", "internal/randprog", "internal/csyntax"},
	{"loopnest"},
	{"loopnest/restate"},
	{"internal/schedule", "depend", "depend/affine", "depend/omega", "dataflow", "dataflow/analyses"},
	{"lang"},
	{"lang/c", "lang/bril"},
	{"trans", "trans/syntax", "trans/pattern", "trans/region", "trans/std"},
	{"equiv"},
	{"prove", "prove/blocks", "prove/cobalt", "prove/gen", "prove/motion", "prove/parallel", "prove/refute", "prove/proof", "prove/reorder"},
	{"."},
	// The library's clients.
	{"internal/grade", "internal/grade/report", "internal/port", "internal/view", "internal/campaign"},
	{"cmd/transcheck", "cmd/transcheck-draw", "bench", "bench/floor"},
}

// onlyImporters names, for some imports and all below them, the only packages that may have them.
var onlyImporters = map[string][]string{
	"github.com/goccy/go-graphviz": {"cmd/transcheck-draw"},
	"github.com/alecthomas/kong":   {"cmd/transcheck"},
	// All others see a language through package lang. A campaign's tests are for C compilers, whatever the rule.
	"transcheck/lang/bril": {"."},
	"transcheck/lang/c":    {".", "lang/c", "internal/campaign"},
}

// owner returns the package that a folder stands with.
func owner(dir string) string {
	dir, _, _ = strings.Cut(dir, "/internal/")
	return dir
}

// rank returns the line of layers on which a folder stands, or -1.
func rank(dir string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, owner(dir)) })
}

func isUnder(name, root string) bool { return name == root || strings.HasPrefix(name, root+"/") }

// violation says why the package in a folder may not have an import, or returns "".
func violation(dir, imported string) string {
	for root, importers := range onlyImporters {
		if isUnder(imported, root) && !slices.Contains(importers, owner(dir)) {
			return "only " + strings.Join(importers, " and ") + " may import " + imported
		}
	}
	if isUnder(imported, "transcheck") && rank(path.Clean("."+strings.TrimPrefix(imported, "transcheck"))) > rank(dir) {
		return imported + " stands above it"
	}
	return ""
}

// eachSource visits every Go file of the module but for tests, whatever machine it is built for.
func eachSource(t *testing.T, visit func(name string, file *ast.File)) {
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err == nil {
			visit(filepath.ToSlash(name), file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestImportsKeepToTheLayers(t *testing.T) {
	found := map[string]bool{}
	eachSource(t, func(name string, file *ast.File) {
		dir := path.Dir(name)
		found[dir] = true
		if rank(dir) < 0 {
			t.Errorf("%s: its package has no place in the table of layers", name)
			return
		}
		for _, spec := range file.Imports {
			if why := violation(dir, must(strconv.Unquote(spec.Path.Value))); why != "" {
				t.Errorf("%s: %s", name, why)
			}
		}
	})
	for _, dir := range slices.Concat(layers...) {
		if !found[dir] {
			t.Errorf("the table of layers has %s, which is no package", dir)
		}
	}
}

func TestViolationsAreSeen(t *testing.T) {
	for _, c := range [][2]string{
		{"lang/c/internal/rewrite", "transcheck/trans"},
		{"ctl", "transcheck/ir"},
		{"prove", "transcheck"},
		{".", "transcheck/internal/view"},
		{"lang/c", "transcheck/lang/bril"},
		{"internal/grade", "transcheck/lang/bril"},
		{"internal/view", "github.com/goccy/go-graphviz/cgraph"},
		{"internal/grade", "github.com/alecthomas/kong"},
	} {
		if violation(c[0], c[1]) == "" {
			t.Errorf("%s may import %s", c[0], c[1])
		}
	}
}

func TestTablesAreValues(t *testing.T) {
	eachSource(t, func(name string, file *ast.File) {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && fn.Name.Name == "init" {
				t.Errorf("%s has an init function", name)
			}
		}
	})
}

// A flag that starts a string is taken for an argument of another program. See ir.Remedy for what to do instead.
func TestNoLibraryMessageNamesAFlag(t *testing.T) {
	flag := regexp.MustCompile("[ (`]--[a-z]{2}")
	eachSource(t, func(name string, file *ast.File) {
		if file.Name.Name == "main" {
			return
		}
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok && flag.MatchString(literal.Value) {
				t.Errorf("%s: %s", name, literal.Value)
			}
		}
	})
}
