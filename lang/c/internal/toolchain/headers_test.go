package toolchain_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"modernc.org/cc/v4"

	"transcheck/internal/testenv"
	"transcheck/lang"
	"transcheck/lang/c/internal/cpp"
)

// probeHead lets a program show a value and its type.
const probeHead = `
#define TYPE(x) _Generic((x), char: 1, signed char: 2, unsigned char: 3, short: 4, unsigned short: 5, int: 6, \
  unsigned: 7, long: 8, unsigned long: 9, long long: 10, unsigned long long: 11, float: 12, double: 13, \
  long double: 14, default: 0)
#define NUMBER(x) printf("%s %La %d\n", #x, (long double)(x), TYPE(x));
#define TEXT(x) printf("%s %s\n", #x, x);
#define LAYOUT(t) NUMBER(sizeof(t)) NUMBER(_Alignof(t)) NUMBER(TYPE(*(t *)0))
#define MEMBER(t, m) printf("%s.%s %zu %zu %d\n", #t, #m, offsetof(t, m), sizeof(((t *)0)->m), TYPE(((t *)0)->m));
`

// One program shows every constant and layout of the built-in headers. It is compiled with those and with the
// system's, where it also repeats each prototype, which gcc refuses if the types differ.
func TestBuiltInHeadersAgreeWithGlibc(t *testing.T) {
	gcc := hostCompiler(t, "gcc")
	var includes strings.Builder
	for _, pattern := range []string{"include/*.h", "include/sys/*.h"} {
		headers, _ := filepath.Glob(pattern)
		for _, header := range headers {
			if name := strings.TrimPrefix(header, "include/"); name != "tgmath.h" {
				fmt.Fprintf(&includes, "#include <%s>\n", name)
			}
		}
	}
	result := mustPreprocess(t, includes.String(), lang.Options{Compiler: lang.NoCompiler})
	text := spell(result.Tokens)
	layouts, prototypes := probeDeclarations(t, text)
	program := probeHead + "int main(void) {\n" + probeMacros(result) + layouts + "}\n"
	want := compileAndRun(t, gcc, includes.String()+prototypes+program)
	got := compileAndRun(t, gcc, includes.String()+program, "-nostdinc", "-Iinclude")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-glibc +built-in:\n%s", diff)
	}
	if facts, functions := strings.Count(got, "\n"), strings.Count(prototypes, "\n"); facts < 1000 || functions < 500 {
		t.Errorf("only %d facts and %d functions were compared", facts, functions)
	}
}

func probeMacros(result *cpp.Result) string {
	var probe strings.Builder
	isConstant := regexp.MustCompile(`^(\( )?(- )?(\d|__[A-Z]|__builtin_(inf|huge))`)
	for _, name := range slices.Sorted(maps.Keys(result.Macros)) {
		m := result.Macros[name][0]
		switch body := spell(m.Body); {
		case strings.HasPrefix(name, "__") || name == "_Complex_I" || len(m.Params) > 0:
		case strings.HasPrefix(body, `"`):
			fmt.Fprintf(&probe, "TEXT(%s)\n", name)
		case isConstant.MatchString(body):
			fmt.Fprintf(&probe, "NUMBER(%s)\n", name)
		}
	}
	return probe.String()
}

func probeDeclarations(t *testing.T, text string) (layouts, prototypes string) {
	t.Helper()
	abi, _ := cc.NewABI("linux", "amd64")
	ast, err := cc.Translate(&cc.Config{ABI: abi}, []cc.Source{
		{Name: "headers", Value: "int __predefined_declarator; typedef void *__builtin_va_list;" + text},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range slices.Sorted(maps.Keys(ast.Scope.Nodes)) {
		if strings.HasPrefix(name, "_") {
			continue
		}
		for _, node := range ast.Scope.Nodes[name] {
			switch n := node.(type) {
			case *cc.Declarator:
				if n.IsTypename() {
					layouts += probeLayout(name, n.Type())
				}
			case *cc.StructOrUnionSpecifier:
				layouts += probeLayout(n.StructOrUnion.Token.SrcStr()+" "+name, n.Type())
			case *cc.Enumerator:
				layouts += "NUMBER(" + name + ")\n"
			}
		}
	}
	function := regexp.MustCompile(`^([\w *]+ )(\w+)( \( [^*].*\) )$`)
	for declaration := range strings.SplitSeq(text, "; ") {
		if parts := function.FindStringSubmatch(declaration); parts != nil && parts[2] != "assert" {
			prototypes += fmt.Sprintf("%s(%s)%s;\n", parts[1], parts[2], parts[3])
		}
	}
	return layouts, prototypes
}

func probeLayout(name string, t cc.Type) string {
	if t.IsIncomplete() {
		return ""
	}
	return "LAYOUT(" + name + ")\n" + probeMembers(name, t)
}

func probeMembers(name string, t cc.Type) (probe string) {
	record, ok := t.(interface {
		NumFields() int
		FieldByIndex(int) *cc.Field
	})
	for i := 0; ok && i < record.NumFields(); i++ {
		switch field := record.FieldByIndex(i); {
		case field.Name() == "":
			probe += probeMembers(name, field.Type())
		case field.Name()[0] != '_':
			probe += fmt.Sprintf("MEMBER(%s, %s)\n", name, field.Name())
		}
	}
	return probe
}

func TestBuiltInTypeGenericMathAgreesWithGlibc(t *testing.T) {
	gcc := hostCompiler(t, "gcc")
	program := "#include <stdio.h>\n#include <tgmath.h>\n" + probeHead + `int main(void) {
  NUMBER(sqrt(2)) NUMBER(sqrt(2.0f)) NUMBER(sqrt(2.0L)) NUMBER(pow(2.0f, 3)) NUMBER(pow(2.0f, 3.0f))
  NUMBER(fabs(3.0f + 4.0f * I)) NUMBER(ldexp(1.0f, 3)) NUMBER(fmax(1.0f, 2.0L)) NUMBER(lround(2.5f))
}`
	if diff := cmp.Diff(compileAndRun(t, gcc, program), compileAndRun(t, gcc, program, "-nostdinc", "-Iinclude")); diff != "" {
		t.Errorf("-glibc +built-in:\n%s", diff)
	}
}

func TestBuiltInMacrosAgreeWithGcc(t *testing.T) {
	gcc := hostCompiler(t, "gcc")
	definitions, err := os.ReadFile("include/internal/predefined.h")
	if err != nil {
		t.Fatal(err)
	}
	varies := regexp.MustCompile(`GNUC|VERSION|has_operator|PI[CE]|pi[ce]|ISO_10646`)
	var names []string
	for _, match := range regexp.MustCompile(`#define (\w+) `).FindAllStringSubmatch(string(definitions), -1) {
		if !varies.MatchString(match[1]) {
			names = append(names, match[1])
		}
	}
	text := strings.Join(names, "\n") + "\n__STDC_VERSION__ __STRICT_ANSI__ __OPTIMIZE__ _REENTRANT"
	for _, flags := range []string{"-std=gnu17", "-std=c99 -O2", "-ansi -pthread"} {
		want := spell(mustPreprocess(t, text, lang.Options{Compiler: gcc, Flags: flags}).Tokens)
		got := spell(mustPreprocess(t, text, lang.Options{Compiler: lang.NoCompiler, Flags: flags}).Tokens)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: -gcc +built-in:\n%s", flags, diff)
		}
	}
}

func compileAndRun(t *testing.T, gcc, program string, flags ...string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "probe")
	compile := exec.CommandContext(t.Context(), gcc, append(flags, "-w", "-o", binary, "-xc", "-", "-lm")...)
	compile.Stdin = strings.NewReader(program)
	if out, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("gcc %v: %v\n%s", flags, err, out)
	}
	out, err := exec.CommandContext(t.Context(), binary).Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

// hostCompiler returns a compiler for x86-64 Linux with glibc, or skips the test.
func hostCompiler(t *testing.T, name string) string {
	t.Helper()
	path := testenv.Tool(t, name)
	target, err := exec.CommandContext(t.Context(), path, "-dumpmachine").Output()
	if err != nil || !regexp.MustCompile(`^x86_64-.*linux(-gnu)?\s`).Match(target) {
		t.Skipf("needs %s for x86-64 Linux, not for %s", name, target)
	}
	return path
}
