package bril

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"transcheck/equiv"
	"transcheck/ir/interp"
	"transcheck/ir/text"
)

func TestRuns(t *testing.T) {
	for _, file := range programs() {
		words := strings.Fields(file.Name)
		t.Run(words[0], func(t *testing.T) {
			var want string
			for line := range strings.Lines(string(file.Data)) {
				if rest, ok := strings.CutPrefix(line, "#>"); ok {
					want += strings.TrimPrefix(rest, " ")
				}
			}
			p := parse(string(file.Data))
			out, result := run(t, p, words[1:]...)
			if diff := cmp.Diff(want, transcript(out, result)); diff != "" {
				t.Fatal(diff)
			}
			if result.Status != interp.OK {
				return
			}
			if got := transcript(run(t, reread(p), words[1:]...)); got != want {
				t.Errorf("after a change of format it gives\n%s", got)
			}
			optimized := must(p.emit(apply(t, "optimize", p.lower()), nil))
			for name, made := range map[string]*program{
				"emitted": must(p.emit(p.lower(), nil)), "optimized": optimized,
				"by way of .ir": must(fromGraphs(must(text.Parse(source(string(text.Format(p.lower()))))))),
			} {
				if got, end := run(t, reread(made), words[1:]...); got != out || end.Status != interp.OK {
					t.Errorf("%s, it gives\n%s%s", name, transcript(got, end), brilText(made))
				}
			}
			if err := confirm(t, p, optimized); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestGraphsDifferWhereOutputDoes(t *testing.T) {
	const head = "@main(a: int) { two: int = const 2; c: char = const 'c'; code: int = char2int c; "
	bodies := []string{
		"print a a;", "print a; print a;", "print two; print a; print a;", "print c;", "print code;", "print;", "",
	}
	for i, a := range bodies {
		for j, b := range bodies {
			result := must(equiv.Test(t.Context(), parse(head+a+"}").lower(), parse(head+b+"}").lower(), equiv.Options{}))
			if (result.Verdict == equiv.Different) != (i != j) {
				t.Errorf("%q and %q: %v", a, b, result.Verdict)
			}
		}
	}
}

func TestConfirmSeesWhatGraphsAllow(t *testing.T) {
	p := parse(`@main { one: int = const 1; zero: int = const 0; p: ptr<int> = alloc one; store p zero;
		x: int = load p; print x; free p; }`)
	for rule, want := range map[string]string{
		"rule r(n: node, p: var)\n n: free p => skip":     "never freed",
		"rule r(n: node, p, v: var)\n n: *p := v => skip": "nothing was stored",
	} {
		err := confirm(t, p, must(p.emit(apply(t, rule, p.lower()), nil)))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", rule, err, want)
		}
	}
}
