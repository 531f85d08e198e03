package c_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"transcheck"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/ir/text"
	"transcheck/lang"
	"transcheck/lang/c"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed of the random C tests")
	rounds    = flag.Uint64("rounds", 6, "how many random C functions each test makes")
)

func read(t testing.TB, text string, options lang.Options) lang.File {
	t.Helper()
	source, err := ir.NewSource("test.c", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	file, err := c.Language.Read(source, options)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return file
}

// rulesOf returns a standard rule or strategy, or else those that a text defines.
func rulesOf(t testing.TB, text string) *trans.Rules {
	t.Helper()
	rules, err := trans.Load(text)
	if strings.Contains(text, " ") {
		rules, err = trans.Parse(&ir.Source{Name: "test.trans", Text: []byte(text)}, syntax.Options{})
	}
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

// apply returns the rewritten text, or "" if nothing matched.
func apply(t testing.TB, file lang.File, rules *trans.Rules, options trans.Options) (string, error) {
	t.Helper()
	result, err := rules.Apply(t.Context(), file.Program(), options)
	if err != nil {
		t.Fatalf("%v\n%s", err, file.Program().Source.Text)
	}
	if result.Count == 0 {
		return "", nil
	}
	text, err := file.Write(result.Program, transcheck.Changes(result.Rewrites))
	return string(text), err
}

// applyWritable returns the text with all the rewrites that can be written, and counts those and the others.
func applyWritable(t *testing.T, file lang.File, rules *trans.Rules) (text string, written, refused int) {
	t.Helper()
	type place struct {
		fn, rule string
		origin   int32
	}
	omitted := map[place]bool{}
	options := trans.Options{Omit: func(fn *ir.Func, rule string, at *ir.Node) bool { return omitted[place{fn.Name, rule, at.Origin}] }}
	for {
		result, err := rules.Apply(t.Context(), file.Program(), options)
		if err != nil {
			t.Fatalf("%v\n%s", err, file.Program().Source.Text)
		}
		made, err := file.Write(result.Program, transcheck.Changes(result.Rewrites))
		if err == nil {
			return string(made), result.Count, refused
		}
		refusals, _ := errors.AsType[lang.Refusals](err)
		before := len(omitted)
		for _, r := range refusals {
			for _, i := range r.Changes {
				m := result.Rewrites[i]
				omitted[place{m.Func.Name, m.Rule, m.Node.Origin}] = true
			}
		}
		if len(omitted) == before || strings.Contains(err.Error(), "internal error") {
			t.Fatalf("%v\n%s", err, file.Program().Source.Text)
		}
		refused += len(refusals)
	}
}

func TestARefusalCostsOnlyItsRewrite(t *testing.T) {
	const text = "#define TRIPLE(x) ((x) * 3)\nint f(int k) {\n  int a = 2, b = 5;\n  k += TRIPLE(a);\n  return k + b * 2;\n}\n"
	got, _, refused := applyWritable(t, read(t, text, lang.Options{}), rulesOf(t, "optimize"))
	if refused == 0 || !strings.Contains(got, "TRIPLE(") || !strings.Contains(got, "return k + 10;") {
		t.Errorf("after %d refusals:\n%s", refused, got)
	}
}

func TestTheInterpreterReadsAsGCCDoes(t *testing.T) {
	source, main := prelude, `int main(void) {
		real a[90], b[90]; int c[90];
		for (int i = 0; i < 90; i++) { a[i] = i * 0.3 - 4; b[i] = 7.0 / (i + 1); c[i] = i * i % 17 - 5; }
	`
	for seed := *firstSeed; seed < *firstSeed+*rounds; seed++ {
		name := fmt.Sprint("f", seed)
		source += randomFunction(name, 3*seed, false)
		main += fmt.Sprintf(`printf("%%ld\n", %s(%d, %d, %d, a, b, c));
			for (int i = 0; i < 9; i++) { printf("%%.17g\n", a[i] + b[i] + grid[i][1]); printf("%%d\n", c[i] + total); }
			for (int i = 0; i < 90; i++) { a[i] = fmod(a[i], 8); b[i] = fmod(b[i], 8); grid[i / 12][i %% 12] = i %% 5; }
		`, name, seed%7, seed%5, seed%4)
	}
	source += main + "}\n"
	file := read(t, source, lang.Options{})
	in, err := file.Input("main", nil)
	if err != nil {
		t.Fatal(err)
	}
	result, want := interp.Compile(file.Program()).Run(t.Context(), in,
		interp.Options{}), strings.Fields(compileAndRun(t, source))
	if result.Status != interp.OK || len(result.Events) != len(want) {
		t.Fatalf("%d values of %d, then %s at %v", len(result.Events), len(want), result.Cause, result.Node)
	}
	for i, event := range result.Events {
		got, _ := strconv.ParseFloat(event.Value.String(), 64)
		if expected, _ := strconv.ParseFloat(want[i], 64); got != expected && !strings.Contains(want[i], "nan") {
			seed := *firstSeed + uint64(i/19)
			t.Fatalf("got %v, want %s, from\n%s", event.Value, want[i], randomFunction("f", 3*seed, false))
		}
	}
	again, err := text.Parse(&ir.Source{Name: "test.ir", Text: text.Format(file.Program())})
	if err != nil || string(text.Format(again)) != string(text.Format(file.Program())) {
		t.Errorf("the program does not load as .ir: %v", err)
	}
}

// judge calls the functions in versions, of which the first with each number is the original, on arrays that are
// apart and on arrays that overlap. It prints a line for each that does not do as its original does.
const judge = `
#define CHECK(now, old) if (outcome(now) != outcome(old)) puts(#now);
static unsigned long hash;
static void mix(const void *bytes, size_t size) { for (const unsigned char *p = bytes; size--; p++) hash = hash * 1099511628211ul ^ *p; }
static int mixed(const char *format, long x, long y) { mix(&x, sizeof(int)); mix(&y, sizeof y); return *format; }
static unsigned long outcome(long (*f)` + signature + `) {
	static const int inputs[][4] = {{0, 0, 0, 100}, {1, 1, 1, 100}, {5, 7, 3, 100}, {7, 4, 1, 100}, {6, 6, 0, 0}, {7, 5, 3, 1}, {4, 7, 2, -2}};
	hash = 0;
	for (int t = 0; t < 7; t++) {
		real both[200]; int c[90];
		for (int i = 0; i < 200; i++) { both[i] = (i * 7 % 13) * 0.3 - 1; c[i % 90] = i * i % 17 - 5; grid[i % 12][i / 17] = i % 5; }
		for (int i = 0; i < 144; i++) grid[i / 12][i % 12] = i % 7;
		total = 2;
		long result = f(inputs[t][0], inputs[t][1], inputs[t][2], both + 4, both + 4 + inputs[t][3], c + 2);
		for (int i = 0; i < 200; i++) if (both[i] != both[i]) both[i] = 1;
		for (int i = 0; i < 144; i++) if (grid[i / 12][i % 12] != grid[i / 12][i % 12]) grid[i / 12][i % 12] = 1;
		mix(&result, sizeof result); mix(both, sizeof both); mix(c, sizeof c); mix(grid, sizeof grid); mix(&total, sizeof total);
	}
	return hash;
}
#define printf(format, x, y) mixed(format, x, y)
`

func TestRewritesKeepWhatGCCComputes(t *testing.T) {
	loopRules := strings.Fields("reverse interchange fuse distribute skew strip_mine tile unroll unroll_jam peel unswitch normalize")
	rangeRules := strings.Fields("shift split split_after peel_first peel_last collapse reorder swap fuse_unequal fuse_across tile_inner")
	storageRules := []string{"expand", "scalar_replace", "strategy main = expand then contract", "strategy main = tile_inner then pack"}
	scalarRules := strings.Fields("optimize optimize simplify hoist lcm sink cse const_prop copy_prop dead_code thread_jump rotate")
	loaded, tried := map[string]*trans.Rules{}, map[string]string{}
	var functions, checks strings.Builder
	written, refused := 0, 0
	for seed := *firstSeed; seed < *firstSeed+*rounds; seed++ {
		old, random := randomFunction("f", seed, seed%2 == 0), rand.New(rand.NewPCG(seed, 2))
		file, original := read(t, prelude+old, lang.Options{}), fmt.Sprint("f", seed)
		functions.WriteString(strings.Replace(old, "f(", original+"(", 1))
		pick := func(names []string) string { return names[random.IntN(len(names))] }
		for i, names := range []string{pick(loopRules), pick(loopRules), pick(loopRules), pick(scalarRules), pick(scalarRules),
			"strategy main = once " + pick(loopRules) + " then once " + pick(loopRules),
			"strategy main = " + pick(scalarRules) + " then once " + pick(loopRules) + " then " + pick(scalarRules),
			pick(rangeRules), pick(storageRules),
		} {
			if loaded[names] == nil {
				loaded[names] = rulesOf(t, names)
			}
			text, made, left := applyWritable(t, file, loaded[names])
			written += made
			refused += left
			if _, now, _ := strings.Cut(text, "long f("); made > 0 {
				name := fmt.Sprint(original, "_", i)
				tried[name] = fmt.Sprintf("seed %d, %s:\n%s\nlong f(%s", seed, names, old, now)
				fmt.Fprintf(&functions, "%slong %s(%s", overlapHelper(text), name, now)
				fmt.Fprintf(&checks, "CHECK(%s, %s)\n", name, original)
			}
		}
	}
	for name := range strings.FieldsSeq(compileAndRun(t,
		prelude+judge+functions.String()+"int main(void) {\n"+checks.String()+"}\n")) {
		t.Errorf("%s", tried[name])
	}
	if written < 4*refused {
		t.Errorf("only %d rewrites were written, and %d refused", written, refused)
	}
	t.Logf("%d rewrites were written, and %d refused", written, refused)
}
