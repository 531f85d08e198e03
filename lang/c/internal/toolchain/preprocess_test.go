package toolchain_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"transcheck/ir"
	"transcheck/lang"
	"transcheck/lang/c/internal/cpp"
	"transcheck/lang/c/internal/toolchain"
)

func preprocess(name, text string, options lang.Options) (*cpp.Result, error) {
	tools, err := toolchain.New(name, options)
	if err != nil {
		return nil, err
	}
	return tools.Preprocess(&ir.Source{Name: name, Text: []byte(text)})
}

func mustPreprocess(t *testing.T, text string, options lang.Options) *cpp.Result {
	t.Helper()
	result, err := preprocess("p.c", text, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func spell(tokens []cpp.Token) string {
	var text strings.Builder
	for _, t := range tokens {
		text.WriteString(t.Text + " ")
	}
	return text.String()
}

// unpack makes the files of an archive the working directory. A `^M` in them is a carriage return.
func unpack(t *testing.T, path string) *txtar.Archive {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for i, file := range archive.Files {
		archive.Files[i].Data = []byte(strings.ReplaceAll(string(file.Data), "^M", "\r"))
	}
	directory := t.TempDir()
	if err := txtar.Write(archive, directory); err != nil {
		t.Fatal(err)
	}
	t.Chdir(directory)
	return archive
}

// agree holds our tokens for a file against those of the compiler's own preprocessor.
func agree(t *testing.T, compiler, name, text, flags string) {
	t.Helper()
	args := append(strings.Fields(flags), "-w", "-E", "-P", name)
	output, err := exec.CommandContext(t.Context(), compiler, args...).Output()
	if err != nil {
		t.Fatalf("%s %v: %v", compiler, args, err)
	}
	want, err := cpp.Run(&ir.Source{Name: "output", Text: output}, cpp.Options{})
	if err != nil {
		t.Fatal(err)
	}
	got, err := preprocess(name, text, lang.Options{Compiler: compiler, Flags: flags})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(spellCode(want.Tokens), spellCode(got.Tokens)); diff != "" {
		t.Errorf("%s: -%s +ours:\n%s", name, compiler, diff)
	}
}

// spellCode leaves out the pragmas that are only for the preprocessor.
func spellCode(tokens []cpp.Token) (words []string) {
	for _, t := range tokens {
		if t.Kind != cpp.Pragma || t.Text != "once" && !strings.Contains(t.Text, "_macro") {
			words = append(words, t.Text)
		}
	}
	return words
}

// Each .c file starts with a comment that gives its flags.
func TestTokensAgreeWithGcc(t *testing.T) {
	gcc := hostCompiler(t, "gcc")
	for _, file := range unpack(t, "testdata/tokens.txtar").Files {
		if strings.HasSuffix(file.Name, ".c") {
			flags, _, _ := strings.Cut(strings.TrimPrefix(string(file.Data), "//"), "\n")
			agree(t, gcc, file.Name, string(file.Data), flags)
		}
	}
}

func TestRandomMacrosAndConditionsAgreeWithGcc(t *testing.T) {
	gcc := hostCompiler(t, "gcc")
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices string) string {
		words := strings.Fields(choices)
		return words[random.IntN(len(words))]
	}
	// Each format has its parts made in turn, down to the leaves.
	var grow func(formats, leaves string, depth int) string
	grow = func(formats, leaves string, depth int) string {
		if depth == 0 || random.IntN(4) == 0 {
			return pick(leaves)
		}
		text := strings.ReplaceAll(pick(formats), "·", " ")
		for strings.Contains(text, "@") {
			text = strings.Replace(text, "@", grow(formats, leaves, depth-1), 1)
		}
		return text
	}
	const calls = "F(@) G(@,@) V(@,@,@) V(@) @·@ (@)"
	const operators = "(@·+·@) @·-·@ @·*·@ (@)/((@)|1) (@)%((@)|1) ((@)<<3) ((@)>>-2) ((@)>>5) @<@ @>=@ @==@ @&&@ @||@ @^@ " +
		"(@?@:@) !@ ~@ -·@"
	var text strings.Builder
	for range 300 {
		text.WriteString("#undef A\n#undef B\n#undef F\n#undef G\n#undef V\n")
		fmt.Fprintf(&text, "#define A %s\n#define B %s\n", grow(calls, "A B F V 1", 2), grow(calls, "A B F 2", 1))
		fmt.Fprintf(&text, "#define F(x) %s\n", grow(calls, "A B F x x [a##1]", 2))
		fmt.Fprintf(&text, "#define G(x, y) %s\n", grow(calls, "A V x y", 1))
		fmt.Fprintf(&text, "#define V(x, ...) %s\n", grow(calls, "B x (__VA_ARGS__) __VA_OPT__(x)", 1))
		line := grow(calls, "A B 3", 2) + ";\n"
		if _, err := preprocess("p.c", lastDefinitions(text.String())+line, lang.Options{}); err == nil {
			text.WriteString(line)
		}
		condition := grow(operators, `0 1 2 7u 0x7fffffffffffffff 18446744073709551615 010 'a' '\377' Z defined(A)`, 3)
		fmt.Fprintf(&text, "#if %s\nyes\n#endif\n#if (%[1]s) == 1\none\n#elif (%[1]s) < 0\nless\n#endif\n", condition)
	}
	name := filepath.Join(t.TempDir(), "random.c")
	if err := os.WriteFile(name, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	agree(t, gcc, name, text.String(), "")
}

func lastDefinitions(text string) string { return text[strings.LastIndex(text, "#undef A"):] }

// Each .c file starts with a comment that gives the error, or after `=` the tokens. Its flags come from the database.
func TestMessagesAndDatabases(t *testing.T) {
	for _, file := range unpack(t, "testdata/messages.txtar").Files {
		if !strings.HasSuffix(file.Name, ".c") {
			continue
		}
		options := lang.Options{Compiler: lang.NoCompiler}
		if strings.HasPrefix(file.Name, "project/") {
			options.Database = "project/build"
		}
		want, _, _ := strings.Cut(strings.TrimPrefix(string(file.Data), "// "), "\n")
		result, err := preprocess(file.Name, string(file.Data), options)
		got := fmt.Sprint(err)
		if err == nil {
			got = "= " + strings.TrimSpace(spell(result.Tokens))
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", file.Name, got, want)
		}
	}
}

// fakeCompiler returns a program that prints a text, and the file that it makes when it is run.
func fakeCompiler(t *testing.T, prints string) (program, trace string) {
	t.Helper()
	hostCompiler(t, "gcc")
	directory := t.TempDir()
	program, trace = filepath.Join(directory, "cc"), filepath.Join(directory, "ran")
	if err := os.WriteFile(program, fmt.Appendf(nil, "#!/bin/sh\n: >'%s'\necho '%s'\n", trace, prints), 0o700); err != nil {
		t.Fatal(err)
	}
	return program, trace
}

func TestAnotherTargetIsRefused(t *testing.T) {
	program, _ := fakeCompiler(t, "#define __aarch64__ 1")
	_, err := preprocess("p.c", "int x;", lang.Options{Compiler: program})
	if err == nil || !strings.Contains(err.Error(), "__x86_64__ is not defined") {
		t.Errorf("got %v", err)
	}
}

func TestKeywordsOfC23FollowTheCompiler(t *testing.T) {
	const target = "#define __x86_64__ 1\n#define __linux__ 1\n#define __SIZEOF_POINTER__ 8\n#define __SIZEOF_LONG__ 8\n" +
		"#define __SIZEOF_WCHAR_T__ 4\n#define __LDBL_MANT_DIG__ 64\n#define __STDC_VERSION__ "
	for version, want := range map[string]string{"201710L": "bool ", "202311L": "_Bool yes "} {
		program, _ := fakeCompiler(t, target+version)
		if got := spell(mustPreprocess(t, "bool\n#if true\nyes\n#endif", lang.Options{Compiler: program}).Tokens); got != want {
			t.Errorf("%s: got %q, want %q", version, got, want)
		}
	}
}

func TestFusedMultiplyAddIsRefusedUnlessItIsOff(t *testing.T) {
	gcc := hostCompiler(t, "gcc")
	_, err := preprocess("p.c", "", lang.Options{Compiler: gcc, Flags: "-march=haswell"})
	if err == nil || !strings.Contains(err.Error(), "-ffp-contract=off") {
		t.Errorf("got %v", err)
	}
	result := mustPreprocess(t, "__AVX2__", lang.Options{Compiler: gcc, Flags: "-march=haswell -ffp-contract=off"})
	if got := spell(result.Tokens); got != "1 " {
		t.Errorf("__AVX2__ is %s", got)
	}
}

func TestStandAloneTextRunsAndOpensNothing(t *testing.T) {
	program, trace := fakeCompiler(t, "")
	const text = "#include <limits.h>\n#if __has_include(\"toolchain.go\") || __has_include(<../toolchain.go>)\nseen\n#endif\nINT_MAX"
	result := mustPreprocess(t, text, lang.Options{Compiler: program, StandAlone: true})
	if got := spell(result.Tokens); got != "2147483647 " {
		t.Errorf("got %s", got)
	}
	if _, err := os.Stat(trace); err == nil {
		t.Error("the compiler was run")
	}
}

// untouchable is a host that panics if it is asked anything.
type untouchable struct{ cpp.Host }

func TestPlainTextAsksNothing(t *testing.T) {
	source := &ir.Source{Name: "p.c", Text: []byte("#ifndef N\n#define N 4\n#endif\nint a[N];")}
	result, err := cpp.Run(source, cpp.Options{Host: untouchable{}})
	if err != nil || spell(result.Tokens) != "int a [ 4 ] ; " {
		t.Errorf("got %v, %v", result, err)
	}
}

func FuzzPreprocess(f *testing.F) {
	archive, err := txtar.ParseFile("testdata/tokens.txtar")
	if err != nil {
		f.Fatal(err)
	}
	for _, file := range archive.Files {
		f.Add(string(file.Data))
	}
	f.Fuzz(func(t *testing.T, text string) {
		result, err := preprocess("p.c", text, lang.Options{StandAlone: true})
		if err != nil {
			return
		}
		for _, token := range result.Tokens {
			if at := token.At; at.Start >= at.End || int(at.End) > len(at.File.Text) {
				t.Fatalf("%q lies from %d to %d", token.Text, at.Start, at.End)
			}
		}
	})
}
