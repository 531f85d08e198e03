package port

import (
	"strings"
	"testing"

	"transcheck/ir"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

func TestWhatIsLeftAlone(t *testing.T) {
	for _, test := range []struct {
		c      string
		status Status
		reason string
	}{
		{`asm("cpuid" : "=a"(x));`, Machine, "`cpuid` has no portable meaning"},
		{`asm("movq %%fs:0, %0" : "=r"(x));`, Machine, "a segment register has no portable meaning"},
		{`register long r asm("r10") = 1;`, Machine, "a variable that is kept in %r10 has no portable meaning"},
		{`asm("movq %%rsp, %0" : "=r"(x));`, Machine, "the C function's stack pointer has no portable meaning"},
		{"\n#define OP(text) asm(text)\n", NotCovered,
			"its text is made from the parameter `text`, and no use in this file gives one"},
		{"\n#define OP(text) asm(text)\nOP(\"nop\"); OP(OTHER);", NotCovered,
			"its text is made by the preprocessor, from `OTHER`"},
		{"\n#define OP(text) asm(text)\nOP(\"nop\"); OP(\"cpuid\");", Machine, "`cpuid` has no portable meaning"},
		{"\n#if A\n#define IN \"r\"(x)\n#else\n#define IN \"r\"(y)\n#endif\nasm(\"nop\" :: IN);", NotCovered,
			"the macro IN has several meanings in this file, and `\"r\"(y)` is not made of strings"},
		{`asm("aesenc %1, %0" : "+x"(x) : "x"(y));`, NotCovered, "`aesenc` is not covered"},
		{`asm("fsqrt" : "+t"(x));`, NotCovered, `the constraint "+t" is not covered`},
		{`asm("movq %%r10, %0" : "=r"(x));`, NotCovered, "it reads %r10, which nothing has set"},
		{`asm("setc %0" : "=q"(x));`, NotCovered, "it reads the flag cf, which nothing has set"},
		{`asm("mulq %2; setz %b1" : "+a"(x), "=d"(y) : "r"(z));`, NotCovered, "it reads zf, which `mulq` leaves undefined"},
		{`asm("movdqu (%0), %%xmm1" : : "r"(p));`, NotCovered, "it changes %xmm1, which is neither an operand nor a clobber"},
		{`asm("mov %0, %1" : "=r"(x) : "r"(y));`, NotCovered, "it names its output `x` and never writes it"},
		{`asm("inc %0" : "+m"(x));`, NotCovered, "nothing says how wide `inc` is"},
		{`asm("lock incl %0" : "+r"(x));`, NotCovered, "`lock incl` is not covered"},
		{`asm("pushq $1");`, NotCovered, "it does not leave the stack as it found it"},
		{`asm("movq 8(%%rsp), %0" : "=r"(x));`, NotCovered, "`8(%rsp)` lies outside its part of the stack"},
		{`asm("call f");`, NotCovered, "`call` is not covered in inline assembly"},
		{`asm("jmp elsewhere");`, NotCovered, "the jump to `elsewhere` leaves the code, or is indirect"},
		{`asm("addq table, %0" : "+r"(x));`, NotCovered, "the symbol `table` is not data of this file"},
		{`asm("addq %7, %0" : "+r"(x));`, NotCovered, "`%7, %0` names no operand"},
		{`asm(PREFIX "incl %0" : "+m"(x));`, NotCovered, "its text is made by the preprocessor, from `PREFIX`"},
		{"asm(\"nop\"\n#if A\n\"nop\"\n#endif\n);", NotCovered,
			"its parentheses do not close within one macro, or have a preprocessor line between them"},
		{`asm("" : "+r"(x));`, Portable, "it only hides values from the optimiser, which works on any machine"},
		{"\n#if defined(__aarch64__) || __arm__\nasm(\"nop\");\n#endif\n", Portable, "it is compiled only for another machine"},
		{"\n#ifdef __x86_64__\n#else\nasm(\"nop\");\n#endif\n", Portable, "it is compiled only for another machine"},
	} {
		c := "void f(void) { " + test.c + " }\n"
		result, err := new(Porter).Inline(t.Context(), []byte(c))
		if err != nil || len(result.Items) != 1 || string(result.Text) != c {
			t.Fatalf("%s: %v, %+v", test.c, err, result)
		}
		if it := result.Items[0]; it.Status != test.status || it.Reason != test.reason {
			t.Errorf("%s: %s: %s", test.c, it.Status, it.Reason)
		}
	}
}

func TestAllElseStaysByteForByte(t *testing.T) {
	before := "\ufeff// asm(\"nop\") caf\xe9\r\nint g(void) asm(\"h\");\r\n#define asm __asm__\r\nvoid f(void) {\r\n" +
		"\textern long r asm(\"r2d2\");\r\n\tputs(\"asm(\\\"nop\\\")\");\r\n\tif (r) "
	const after = "; /* asm(\"cpuid\") */\r\n}"
	result := portAll(t, before+`__asm__ __volatile__("mfence" ::: "memory")`+after)
	if want := before + "__atomic_thread_fence(__ATOMIC_SEQ_CST)" + after; string(result.Text) != want {
		t.Errorf("got %q", result.Text)
	}
	text := string(portAll(t, before+`asm("incl %0 /* */ # ??/" : "+r"(r))`+after).Text)
	if !strings.HasPrefix(text, "\ufeff/* Definitions") || strings.Count(text, "\n") != strings.Count(text, "\r\n") ||
		!strings.Contains(text, before[3:]+"do { /* incl %0 /. ./ # ../ */") || !strings.HasSuffix(text, "} while (0)"+after) {
		t.Errorf("got %q", text)
	}
}

func TestFlagsDecideTheIdiom(t *testing.T) {
	body := func(c string) string {
		_, after, _ := strings.Cut(string(portAll(t, "void f(void) { "+c+" }").Text), "void f(void)")
		return after
	}
	plain := body(`asm("lock orq %1, %0" : "+m"(*p) : "r"(x));`)
	flagged := body(`asm("lock orq %2, %0" : "+m"(*p), "=@ccz"(z) : "r"(x));`)
	if !strings.Contains(plain, "(void)(X86_LOCKED(__atomic_fetch_or,") || strings.Contains(plain, "x86_zero") {
		t.Errorf("with its flags unread:\n%s", plain)
	}
	if !strings.Contains(flagged, "= X86_LOCKED(__atomic_fetch_or,") || !strings.Contains(flagged, "x86_zero") ||
		strings.Contains(flagged, "x86_sign") {
		t.Errorf("with zf read:\n%s", flagged)
	}
}

func TestAComparisonIsFoldedIntoItsReader(t *testing.T) {
	for code, want := range map[string]string{
		"cmpq %1, %0; cmovgq %1, %0":       "x86_op0_ = x86_pick(8, x86_greater(8, x86_op0_, x86_op1_), x86_op1_, x86_op0_);",
		"cmpq %1, %0; setbe %b0":           "x86_op0_ = x86_merge(1, x86_op0_, x86_below_or_equal(8, x86_op0_, x86_op1_));",
		"cmpq %1, %0; jne 1f; incq %0; 1:": "if (x86_unequal(8, x86_op0_, x86_op1_) != 0) goto x86_l1;",
	} {
		_, body, _ := strings.Cut(string(portAll(t, `void f(void) { asm("`+code+`" : "+r"(a) : "r"(b)); }`).Text), "void f(void)")
		if !strings.Contains(body, want) || !strings.Contains(body, "x86_u64 x86_op0_ = 0, x86_op1_ = 0;") {
			t.Errorf("%s became\n%s", code, body)
		}
	}
}

// A C loop may poll through such a statement, so its loads must stay inside.
func TestAVolatileStatementsMovesStayInPlace(t *testing.T) {
	for qualifier, want := range map[string]bool{"volatile": true, "": false} {
		c := "void f(void) { asm " + qualifier + `("movl %1, %0; orl %2, %0" : "=&r"(x) : "m"(a), "m"(b)); }`
		if text := string(portAll(t, c).Text); strings.Contains(text, "__atomic_signal_fence") != want {
			t.Errorf("%s became\n%s", c, text)
		}
	}
}

func TestAUsersIdiomComesFirst(t *testing.T) {
	rules, err := trans.Parse(&ir.Source{Text: []byte("rule relax(n: node)\n n: pause() => cpu_relax()\n")}, syntax.Options{})
	if err != nil {
		t.Fatal(err)
	}
	result, err := (&Porter{Idioms: []*trans.Rules{rules}}).Inline(t.Context(), []byte(`void f(void) { asm("pause" :); }`))
	if err != nil || !strings.Contains(string(result.Text), "cpu_relax();") || result.Items[0].Idioms[0] != "relax" {
		t.Errorf("%v: %s", err, result.Text)
	}
}

func TestFunctionsThatAreLeftAlone(t *testing.T) {
	for _, test := range [][3]string{
		{"ret", "", "f: `f` has no prototype"},
		{"ret", "void f(struct pair p);", "f: the type `struct pair` is not covered"},
		{"movq %rsi, %rax; ret", "long f(long);", "f: it reads %rsi, which nothing has set"},
		{"ret", "long f(long);", "f: it reads %rax, which nothing has set"},
		{"movq 8(%rsp), %rax; ret", "long f(long);", "f: `8(%rsp)` lies outside its part of the stack"},
		{"1: pushq %rdi; decq %rdi; jnz 1b; ret", "void f(long);", "f: the depth of the stack is not the same on every path"},
		{"subq %rdi, %rsp; ret", "void f(long);", "f: it sets %rsp in a way that cannot be followed"},
		{"movq (%rsp), %rax; ret", "long f(void);", "f: the return address has no portable meaning"},
		{"movq %rdi, %rdx; call g; movq %rdx, %rax; ret", "long f(long); long g(void);",
			"f: it reads %rdx after a call, which may have changed it"},
		{"movq %xmm0, %xmm1; call g; movq %xmm1, %rax; ret", "long f(double); void g(void);",
			"f: it reads %xmm1 after a call, which may have changed it"},
		{"ret", "double f(double _Complex z);", "f: the type `double _Complex` is not covered"},
		{"nop; .section .text.cold; ret; .text; ret", "void f(void);", "f: it runs past its end"},
		{"ret", "__attribute__((ms_abi)) void f(void);", "f: `f` has no prototype"},
		{".set a, f; .set a, 1; ret", "void f(void);", "`f` is no constant"},
		{"nop", "void f(void);", "f: it runs past its end"},
		{"jmp *%rdi", "void f(long);", "f: the jump to `*%rdi` leaves the code, or is indirect"},
		{"movq t(%rip), %rax; ret; .data; t: .quad f", "long f(void);", "f: the data of .data is not known: `f` is no constant"},
		{".macro twice", "", "`.macro` is not covered; expand macros and conditions first"},
	} {
		result, err := new(Porter).Assembly(t.Context(), []byte(".globl f\nf: "+test[0]), test[1], "")
		if err != nil || len(result.Items) != 1 || result.Items[0].Reason != test[2] || result.Items[0].Line != 2 {
			t.Errorf("%s: %v, %+v", test[0], err, result.Items)
		}
	}
}

func FuzzInline(f *testing.F) {
	for line := range strings.Lines(read(f, "statements.c")) {
		f.Add("{" + line)
	}
	f.Add("#define A(t, k) asm(#t \" %0\" :: k \"r\"(1))\n#define B(t) A(t, K) B(t)\n{ B(nop); }\n#undef A\n")
	f.Fuzz(func(t *testing.T, c string) {
		result, err := new(Porter).Inline(t.Context(), []byte(c))
		if err != nil {
			t.Fatal(err)
		}
		if len(result.Items) == 0 && string(result.Text) != c {
			t.Errorf("a file without statements became %q", result.Text)
		}
	})
}

func FuzzAssembly(f *testing.F) {
	for part := range strings.SplitSeq(read(f, "functions.s"), "\n\n") {
		f.Add(".globl f\nf:\n"+part, "long f(long, char *p[], double);")
	}
	f.Fuzz(func(t *testing.T, s, prototypes string) {
		if _, err := new(Porter).Assembly(t.Context(), []byte(s), prototypes, ""); err != nil {
			t.Fatal(err)
		}
	})
}
