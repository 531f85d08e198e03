package c_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"transcheck"
	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/lang"
	"transcheck/lang/c"
	"transcheck/trans"
)

var update = flag.Bool("update", false, "fill in what the cases in testdata want")

// outcome returns what a command of a case makes of its C: `ir`, or a rule with `no-alias` or `size=N` after it.
func outcome(t *testing.T, content, command string, rules map[string]string) string {
	words := strings.Fields(command)
	source, err := ir.NewSource("test.c", []byte(content))
	if err != nil {
		t.Fatal(err)
	}
	file, err := c.Language.Read(source, lang.Options{AssumeNoAlias: strings.Contains(command, "no-alias")})
	if err != nil {
		return err.Error() + "\n"
	}
	if words[0] == "ir" {
		return string(text.Format(file.Program()))
	}
	options := trans.Options{}
	if _, size, ok := strings.Cut(command, "size="); ok {
		options.Set = map[string]string{"size": size}
	}
	if own, ok := rules[words[0]]; ok {
		words[0] = own
	}
	made, err := apply(t, file, rulesOf(t, words[0]), options)
	if err != nil {
		return err.Error() + "\n"
	}
	return made
}

// TestCases runs the archives in testdata. A file NAME.c or NAME.trans is input, and any other is named for a
// command and holds what that makes of the last C file.
func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var input txtar.File
		rules := map[string]string{}
		for i, f := range archive.Files {
			switch filepath.Ext(f.Name) {
			case ".c":
				input = f
			case ".trans":
				rules[strings.TrimSuffix(f.Name, ".trans")] = string(f.Data)
			default:
				got := outcome(t, string(input.Data), f.Name, rules)
				if diff := cmp.Diff(string(f.Data), got); diff != "" && !*update {
					t.Errorf("%s: %s on %s (-want +got):\n%s", path, f.Name, input.Name, diff)
				}
				archive.Files[i].Data = []byte(got)
			}
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestLineEndsAndTheByteOrderMarkSurvive(t *testing.T) {
	const text = "void f(int n, double *a, double *b) {\n\t// caf\xe9\n\tfor (int i = 0; i < n; i++) { // each\n" +
		"\t\ta[i] = b[i]; /* one\n\t\ttwo */\n\t}\n}"
	saved := func(text string) string { return ir.ByteOrderMark + strings.ReplaceAll(text, "\n", "\r\n") }
	for _, rule := range []string{"reverse", "unroll", "strip_mine", "peel"} {
		plain := outcome(t, text, rule, nil)
		if diff := cmp.Diff(saved(plain), outcome(t, saved(text), rule, nil)); diff != "" ||
			!strings.Contains(plain, "caf\xe9") {
			t.Errorf("%s (-want +got):\n%s", rule, diff)
		}
	}
}

func TestNewBoundsDoNotOverflow(t *testing.T) {
	const kernel = `void f(T lo, T n, unsigned long *restrict sum) {
  for (T i = lo; i < n; i++)
    for (T j = lo; j < n; j++)
      sum[0] += (unsigned long)i * 3 + j;
}
`
	var text, main strings.Builder
	for _, c := range []struct{ name, least, most string }{{"int", "INT_MIN", "INT_MAX"}, {"long", "LONG_MIN", "LONG_MAX"},
		{"unsigned", "0", "UINT_MAX"}, {"size_t", "0", "SIZE_MAX"}} {
		old := strings.ReplaceAll(kernel, "T ", c.name+" ")
		text.WriteString(strings.Replace(old, "f(", c.name+"_old(", 1))
		for rule := range strings.FieldsSeq("reverse interchange skew strip_mine tile unroll unroll_jam peel normalize") {
			_, now, ok := strings.Cut(outcome(t, "#include <stddef.h>\n"+old, rule, nil), "void f(")
			if !ok {
				t.Errorf("%s does not rewrite loops over %s", rule, c.name)
				continue
			}
			text.WriteString("void " + c.name + "_" + rule + "(" + now)
			for _, ends := range []string{"A, A", "A, A + 5", "Z - 5, Z", "Z, Z", "Z, A", "0, A", "1, 0", "0, 7"} {
				args := strings.NewReplacer("A", c.least, "Z", c.most).Replace(ends)
				main.WriteString("CHECK(" + c.name + "_old, " + c.name + "_" + rule + ", " + args + ")\n")
			}
		}
	}
	const head = "#include <limits.h>\n#include <stdint.h>\n#include <stdio.h>\nstatic unsigned long x, y;\n" +
		"#define CHECK(old, now, lo, n) old(lo, n, &x), now(lo, n, &y); if (x != y) y = x, puts(#now #lo #n);\n"
	if out := compileAndRun(t, head+text.String()+"int main(void) {\n"+main.String()+"}\n"); out != "" {
		t.Errorf("wrong sums from:\n%s", out)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("void f(int n, double *a) { for (int i = 0; i < n; i++) a[i] += i ? 1 : 2; }")
	f.Add("#define T(x) x++\nint g; int f(unsigned n) { int t[2] = {1}; l: switch (n) { case 1: T(g); goto l; } return t[0]; }")
	f.Add("struct s { int x; }; long f(struct s *p, char c) { do c <<= p->x; while (c--); return sizeof *p; }")
	rules := rulesOf(f, "strategy main = once unroll then optimize")
	f.Fuzz(func(t *testing.T, source string) {
		if strings.Contains(source, "include") {
			return // it could name any file
		}
		file, err := c.Language.Read(&ir.Source{Name: "fuzz.c", Text: []byte(source)}, lang.Options{})
		if err != nil {
			return
		}
		if _, err := text.Parse(&ir.Source{Name: "fuzz.ir", Text: text.Format(file.Program())}); err != nil {
			t.Fatalf("%v\n%s", err, text.Format(file.Program()))
		}
		if result, err := rules.Apply(t.Context(), file.Program(), trans.Options{}); err == nil {
			_, err := file.Write(result.Program, transcheck.Changes(result.Rewrites))
			if err != nil && strings.Contains(err.Error(), "internal error") { // any other refusal is allowed
				t.Fatal(err)
			}
		}
	})
}
