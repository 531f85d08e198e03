package grade

import (
	"strings"
	"testing"
)

const (
	slowSum = "func main(n: int) {\n s := 0\n for i := 1 to n {\n t := i\n s := s + t\n }\n write s\n}\n"
	fastSum = "func main(n: int) {\n m := max(n, 0)\n write m * (m + 1) / 2\n}\n"
)

func TestPrograms(t *testing.T) {
	task := taskOf(t, "kind = 'program'\noriginal = 'o.ir'\nreference = 'r.ir'\nvisible = ['v.json']\nhidden = ['h.json']\ngenerated = 20",
		"o.ir", slowSum, "r.ir", fastSum, "v.json", `{"args": {"n": 900}}`, "h.json", `{"args": {"n": 31337}}`)
	onlyIf := func(condition, then string) string {
		return strings.Replace(fastSum, "\n", "\n if "+condition+" {\n"+then+"\nreturn\n}\n", 1)
	}
	expectAll(t, task, []answerCase{
		{"better than the reference", "func main(k: int) {\n write max(k, 0) * (k + 1) / 2\n}", Full, "weighted operations"},
		{"only without a copy", strings.Replace(slowSum, "t := i\n s := s + t", "s := s + i", 1), Wrong, "correct in all tests"},
		{"two at a time", "func main(n: int) {\n s := max(n, 0) % 2\n for i := s + 1 to n step 2 {\n s := s + i + i + 1\n }\n write s\n}", Partial, ""},
		{"unchanged", slowSum, Wrong, "correct in all tests"},
		{"knows the visible input", strings.Replace(slowSum, "\n", "\n if n == 900 {\nwrite 405450\nreturn\n}\n", 1), Wrong, "correct in all"},
		{"wrong below zero", "func main(n: int) {\n write n * (n + 1) / 2\n}", Wrong, "incorrect"},
		{"wrong on one input", onlyIf("n == 77", "write 0"), Wrong, `"n": 77`},
		{"wrong on the hidden input", onlyIf("n * n - 982007000 == 569 + n % 1", "write 0"), Wrong, ""},
		{"overflows", "func main(n: int) {\n write 9223372036854775807 + 2 + n * 0\n}", Review, ""},
		{"never ends", "func main(n: int) {\n while true {\n}\n}", Wrong, ""},
		{"another function", "func sum(n: int) {\n}", Invalid, "has no function main"},
	}...)
}

func TestBrilCountsItsOwnInstructions(t *testing.T) {
	const direct = "@main(n: int) {\n m: int = add n n;\n print m;\n}\n"
	jumpy := func(jumps string) string { return strings.Replace(direct, " print", jumps+" print", 1) }
	task := taskOf(t, "kind = 'program'\noriginal = 'o.bril'\nreference = 'r.bril'\ngenerated = 20",
		"o.bril", jumpy(" jmp .a;\n.a:\n jmp .b;\n.b:\n"), "r.bril", direct)
	if m := expectOf(t, task, folderOf(t, "t.bril", jumpy(" jmp .a;\n.a:\n")), Partial, ""); m.Score != 5 {
		t.Errorf("got %v points for half the saving", m.Score)
	}
}

func TestCMustSetWhatItReads(t *testing.T) {
	const head = "void prefix_sums(int n, const unsigned a[restrict n], unsigned sums[restrict n]) "
	const loop = "for (i = 0; i < n; i++) { t += a[i]; sums[i] = t; } }"
	expectAll(t, example(t, "loops", "sums"),
		answerCase{"never set", head + "{ int i; unsigned t; " + loop, Wrong, "t is read before it is set"},
		answerCase{"an element", head + "{ int i; unsigned t, zero[1]; t = zero[0]; " + loop, Wrong, "before it is set"},
		answerCase{"set later", head + "{ int i; unsigned t; float unused; t = 0; " + loop, Full, ""})
}

func TestCThatHasNoModelIsForTheInstructor(t *testing.T) {
	const head = "void prefix_sums(int n, const unsigned a[restrict n], unsigned sums[restrict n]) "
	expectAll(t, example(t, "loops", "sums"),
		answerCase{"a call", "void elsewhere(void);\n" + head + "{ elsewhere(); }", Review, ""},
		answerCase{"a volatile", head + "{ volatile unsigned t = 0; for (int i = 0; i < n; i++) sums[i] = t += a[i]; }", Review, ""})
}

func TestACAnswerMayHaveStaticsOfItsOwn(t *testing.T) {
	const head = "static unsigned t;\nvoid prefix_sums(int n, const unsigned a[restrict n], unsigned sums[restrict n]) "
	const loop = "for (int i = 0; i < n; i++) { t += a[i]; sums[i] = t; } }"
	expectAll(t, example(t, "loops", "sums"),
		answerCase{"reset", head + "{ t = 0; " + loop, Full, ""},
		answerCase{"right only once", head + "{ " + loop, Wrong, "in the last of these calls"})
}
