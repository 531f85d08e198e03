package bril

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/lang"
)

func TestBadText(t *testing.T) {
	for input, want := range map[string]string{
		"@f {":                                  "1:5: expected an instruction, a label or `}`, found the end of the file",
		"@f { x: int = const 1 }":               "1:23: expected `;`, found `}`",
		"@f { x: int = const 1.5; }":            "1:21: 1.5 is not a 64-bit integer",
		"@f { x = const 9223372036854775808; }": "1:16: 9223372036854775808 is not a 64-bit integer",
		"@f { x: int = const true; }":           "1:21: a bool is not a value of type int",
		"@f { x: float = const 1e999; }":        "1:23: 1e999 is not a number that a float can hold",
		"@f { x: char = const 'ab'; }":          "1:22: expected a number, `true`, `false` or a character",
		"@f(x: any) {}":                         `1:7: unsupported type "any"`,
		"@f { x: int = get; }":                  "1:15: `get` belongs to Bril's SSA extension",
		"@f { speculate; }":                     "1:6: `speculate` belongs to Bril's speculation extension",
		`from "a.bril" import @f;`:              "1:1: `from` belongs to Bril's import extension",
		`{"functions": []}`:                     "1:1: expected a function such as `@main`, but this looks like Bril's JSON",
		"@f { prnt; }":                          "1:6: unknown operation \"prnt\"; did you mean `print`?",
		"@f { print x; }":                       "1:6: the variable `x` is never defined",
		"@f { jmp .lop; .loop: }":               "1:6: no label is called .lop; did you mean `loop`?",
		"@f { .a: .a: }":                        "1:10: the label .a is defined twice",
		"@f {} @f {}":                           "1:7: the function @f is defined twice",
		"@f(a: int, a: int) {}":                 "1:12: @f has two parameters called `a`",
		"@f { call @g; }":                       "1:6: no function is called @g",
		"@f(a: int) { call @f; }":               "1:14: this `call` takes 1 argument, not 0",
		"@f: int { call @f; }":                  "1:11: @f gives a value, which needs a destination",
		"@f(a: int) { ret a; }":                 "1:14: this `ret` takes 0 arguments, not 1",
		"@f(a: int) { a = nop; }":               "1:14: `nop` gives no value",
		"@f(a: int) { a: bool = eq a a; }":      "1:14: `a` is bool here and int before",
		"@f(a: int) { b: int = eq a a; }":       "1:14: this `eq` gives bool, but `b` is int",
		"@f(a: int) { b = fadd a a; }":          "1:14: this `fadd` takes float, but `a` is int",
		"@f(a: int) { b = load a; }":            "1:14: `load` takes a pointer, but `a` is int",
		"@f(a: int) { b = alloc a; }":           "1:14: `b` needs a type",
		"@f(p: ptr<int>) { print p; }":          "1:19: printing the pointer `p` is not supported",
		"@f: " + strings.Repeat("ptr<", 2000):   "1:4008: the type is nested deeper than the limit of 1000",
	} {
		if _, err := parseText(source(input)); err == nil || !strings.HasPrefix(err.Error(), "f:"+want) {
			t.Errorf("%.50s: got %v, want %s", input, err, want)
		}
	}
}

func TestBadJSON(t *testing.T) {
	body := func(instr string) string { return `{"functions": [{"name": "f", "instrs": [` + "\n" + instr + `]}]}` }
	for input, want := range map[string]string{
		"":                        "1:1: not JSON",
		`{"functions": []} x`:     "1:19: not JSON",
		`[]`:                      "1:1: expected a program, which is an object",
		`{"func": "f"}`:           `1:1: a Bril program needs the field "functions"`,
		`{"imports": [{}]}`:       "1:14: `imports` belongs to Bril's import extension",
		`{"functions": [{}]}`:     `1:16: a function needs the field "name"`,
		body(`{}`):                `2:1: an instruction needs either the field "op" or the field "label"`,
		body(`{"op": "phi"}`):     "2:8: `phi` belongs to Bril's SSA extension",
		body(`{"args": [1]}`):     "2:11: expected a name",
		body(`{"op": "const"}`):   `2:1: a constant needs the field "value"`,
		body(`{"value": []}`):     "2:11: a value is a number",
		body(`{"type": {"a":1}}`): "2:10: expected a type",
	} {
		if _, err := parseJSON(source(input)); err == nil || !strings.HasPrefix(err.Error(), "f:"+want) {
			t.Errorf("%s: got %v, want %s", input, err, want)
		}
	}
}

func TestTextKeepsComments(t *testing.T) {
	const want = "# ARGS: 1\n@main(n: int) {\n  # above\n  print n;  # beside\n.end:\n  # last\n}\n# after\n"
	got := brilText(parse("# ARGS: 1\r\n@main ( n:int ){\r\n# above\r\n\tprint n ;# beside\r\n.end:\n# last\n}\n# after"))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNameThatOnlyJSONCanSpell(t *testing.T) {
	p := must(parseJSON(source(`{"functions": [{"name": "a b;", "pos": {"row": 1}, "": 1}]}`)))
	if _, err := p.text(); err == nil || !strings.Contains(err.Error(), `cannot spell the name "a b;"`) {
		t.Errorf("got %v", err)
	}
	if got := string(must(must(p.emit(p.lower(), nil)).json())); !strings.Contains(got, `"a b;"`) {
		t.Errorf("the name is lost:\n%s", got)
	}
}

// fuzz asks that what a reader refuses has a position, and that what it accepts can be written in every way.
func fuzz(f *testing.F, language *lang.Language) {
	for _, file := range programs() {
		f.Add(string(must(must(Language.Read(source(string(file.Data)), lang.Options{})).Convert(language))))
	}
	f.Fuzz(func(t *testing.T, input string) {
		file, err := language.Read(source(input), lang.Options{})
		if err != nil {
			if _, placed := errors.AsType[*ir.Error](err); !placed {
				t.Fatal(err)
			}
			return
		}
		once := must(file.Convert(language))
		if twice := must(must(file.ReadBack(once)).Convert(language)); string(twice) != string(once) {
			t.Fatalf("%s\nis written again as\n%s", once, twice)
		}
		must(text.Parse(source(string(must(file.Convert(lang.IR))))))
		emitted := must(file.ReadBack(must(file.Write(file.Program().Clone(), nil))))
		if err := file.Confirm(t.Context(), emitted, lang.ConfirmOptions{Seed: 1}); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzParseText(f *testing.F) { fuzz(f, Language) }

func FuzzParseJSON(f *testing.F) { fuzz(f, JSONLanguage) }
