package port

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"transcheck/internal/testenv"
)

// sameEverywhere runs the original files natively, and their translations natively and on AArch64.
func sameEverywhere(t *testing.T, original, translated map[string]string, level string) {
	if runtime.GOARCH != "amd64" || runtime.GOOS != "linux" {
		t.Skip("the original needs x86-64 Linux")
	}
	want := buildAndRun(t, original, "", testenv.Tool(t, "gcc"), "-O1")
	if len(want) < 2 {
		t.Fatalf("the original printed %q", want)
	}
	strict := []string{level, "-Wall", "-Wextra", "-Werror"}
	t.Run("x86-64", func(t *testing.T) {
		t.Parallel()
		if diff := cmp.Diff(want, buildAndRun(t, translated, "", testenv.Tool(t, "gcc"), strict...)); diff != "" {
			t.Errorf("(-original +translation):\n%s", diff)
		}
	})
	t.Run("aarch64", func(t *testing.T) {
		t.Parallel()
		emulator, compiler := testenv.Tool(t, "qemu-aarch64"), testenv.Tool(t, "aarch64-linux-gnu-gcc")
		got := buildAndRun(t, translated, emulator, compiler, append(strict, "-static")...)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-original +translation):\n%s", diff)
		}
	})
}

func build(t testing.TB, files map[string]string, compiler string, flags ...string) string {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if !strings.HasSuffix(name, ".h") {
			flags = append(slices.Clip(flags), name)
		}
	}
	compile := exec.CommandContext(t.Context(), compiler, append(flags, "-pthread", "-o", "test")...)
	compile.Dir = dir
	if out, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%.3000s", compiler, err, out)
	}
	return filepath.Join(dir, "test")
}

func buildAndRun(t *testing.T, files map[string]string, emulator, compiler string, flags ...string) []string {
	words := []string{emulator, build(t, files, compiler, flags...)}
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	ctx, stop := context.WithTimeout(t.Context(), 5*time.Minute) // a wrong lock would never end
	defer stop()
	out, err := exec.CommandContext(ctx, words[0], words[1:]...).Output()
	if err != nil {
		t.Fatalf("%v after\n%s", err, out[max(0, len(out)-300):])
	}
	return strings.Split(string(out), "\n")
}

func read(t testing.TB, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func complete(t testing.TB, result *Result, err error) *Result {
	if err != nil {
		t.Fatal(err)
	}
	for _, it := range result.Items {
		if it.Status != Translated {
			t.Fatalf("line %d: %s", it.Line, it.Reason)
		}
	}
	return result
}

func portAll(t testing.TB, c string) *Result {
	result, err := new(Porter).Inline(t.Context(), []byte(c))
	return complete(t, result, err)
}

// A trial is a few instructions, with the flags that they leave defined and any C that must tame their operands.
type trial struct{ code, flags, setup string }

const allFlags = "cozsp"

// trials has each instruction at each width, with operands of each kind. In code, S is the suffix; A and B are
// registers of that width, and M is memory.
func trials() (all []trial) {
	add := func(widths, names, forms, flags, setup string) {
		for _, name := range strings.Split(names, ",") {
			for i, form := range strings.Split(forms, "|") {
				for j, suffix := range widths {
					if i > 0 && (i+j+len(all))%2 == 0 && len(widths) > 2 {
						continue // the first form has every width, and the others some
					}
					modifier := map[rune]string{'b': "b", 'w': "w", 'l': "k", 'q': "q"}[suffix]
					code := strings.NewReplacer("S", string(suffix), "A", "%"+modifier+"[a]", "B", "%"+modifier+"[b]",
						"M", "16(%[p])", "X", "%[x]", "Y", "%[y]").Replace(name + " " + form)
					bits := fmt.Sprint(8 << strings.IndexRune("bwlq", suffix))
					all = append(all, trial{code, flags, strings.ReplaceAll(setup, "W", bits)})
				}
			}
		}
	}
	add("bwlq", "addS,subS,andS,orS,xorS,adcS,sbbS,cmpS,testS,movS", "B, A|$-3, A|M, A|B, M|A, A", allFlags, "")
	add("b", "addS,xorS,movS,xchgS", "%h[b], A|B, %h[a]|%h[a], A", allFlags, "")
	add("bwlq", "incS,decS,negS,notS", "A|M", allFlags, "")
	add("bwlq", "xchgS,xaddS,cmpxchgS", "B, A|B, M|A, A", allFlags, "")
	add("bwlq", "cmpxchgS,lock cmpxchgS", "B, M", allFlags, "if (s->c & 1) s->ax = s->m[2];")
	for _, flags := range []string{allFlags, ""} {
		add("bq", "lock addS,lock subS,lock andS,lock orS,lock xorS,lock adcS,lock sbbS,lock xaddS", "B, M", flags, "")
		add("wl", "lock incS,lock decS,lock negS,lock notS", "M", flags, "")
	}
	add("bwlq", "shlS,shrS,sarS,rolS,rorS", "A|$1, M", allFlags, "")
	add("bwlq", "salS,shrS,sarS,rolS,rorS", "%%cl, A|$7, A|$0, A", "czsp", "s->c &= ~(u64)0xff | (W - 1);")
	add("bwlq", "shlS,shrS,sarS,rolS,rorS", "%%cl, A|$8, A|$33, A", "", "")
	add("wlq", "shldS,shrdS", "%%cl, B, A|$5, B, M|$1, B, A|B, A", "czsp", "s->c &= ~(u64)0xff | (W - 1);")
	add("bwlq", "mulS,imulS", "B|M", "co", "")
	add("wlq", "imulS", "B, A|$-77, M, A|$5, A", "co", "")
	add("bwlq", "divS", "B", "", "s->b |= 2; s->d &= 1; s->ax &= ~(u64)0xfe00;")
	add("bwlq", "idivS", "B", "",
		"s->b = (s->b | 4) & ~(u64)2; s->d = -(s->d & 1); s->ax = (s->ax & ~(u64)0xff00) | (s->d & 0xff00);")
	all = append(all, trial{"xorl %%edx, %%edx; divq %[b]", "", "s->b |= 1;"})
	add("lq", "mulxS", "M, B, A", allFlags, "")
	add("lq", "adcxS,adoxS", "B, A", allFlags, "")
	add("lq", "bswapS", "A", allFlags, "")
	add("wlq", "bsfS,bsrS", "B, A|M, A", "z", "")
	add("wlq", "tzcntS,lzcntS", "B, A", "cz", "")
	add("lq", "rep; bsfS", "B, A", "", "s->b |= 1 << 20;")
	add("wlq", "popcntS", "B, A", allFlags, "")
	add("wlq", "btS,btsS,btrS,btcS", "B, A|$37, M|B, M", "cz", "s->b = s->b % 256 - 128;")
	add("lq", "lock btsS,lock btrS,lock btcS", "B, M", "cz", "s->b = s->b % 256 - 128;")
	add("bwl", "crc32S", "B, %k[a]", allFlags, "")
	add("q", "crc32S", "M, A", allFlags, "")
	add("wlq", "movzbS,movsbS", "%b[b], A|M, A", allFlags, "")
	add("lq", "movzwS,movswS,movzx,movsx", "%w[b], A", "", "")
	add("q", "movslS,movsxd", "%k[b], A", "", "")
	add("wlq", "leaS", "-7(%[b],%[a],4), A|(,%[b],8), A|3(%k[b],%k[a]), A", allFlags, "")
	add("q", "movabs", "$0x123456789abcdef0, A", "", "")
	add("lq", "movntiS", "B, M", "", "")
	add("q", "cbtw,cwtl,cltq,cwtd,cltd,cqto,cbw,cwde,cdqe,cwd,cdq,cqo", "", allFlags, "")
	add("q", "clc,stc,cmc,cld,nop,endbr64,pause,rep; nop,mfence,lfence,sfence", "", allFlags, "")
	add("q", "prefetch,prefetchw,prefetcht0,prefetcht1,prefetcht2,prefetchnta", "M", "", "")
	for _, code := range strings.Fields("o no b c nae ae nb nc e z ne nz be na a nbe s ns p pe np po l nge ge nl le ng g nle") {
		add("b", "set"+code, "A; j"+code+" 1f; notq %[b]; 1: cmov"+code+" %k[b], %%edx", allFlags, "")
	}
	for _, code := range strings.Fields("b ae e ne be a l ge le g") { // the conditions that idioms fold
		reads := "; set" + code + " %%cl; j" + code + " 1f; notq %[b]; 1: cmov" + code + " %k[b], %%edx"
		add("bq", "cmpS", "B, A"+reads, "", "if (s->c & 2) s->b = s->a;")
		add("l", "subS,testS", "B, A"+reads, "", "if (s->c & 2) s->b = s->a;")
		add("w", "cmpS", "B, A; movw $7, A; incq %%rax"+reads, "", "")
	}
	add("wq", "cmovgS", "M, A", "", "")
	for _, code := range []string{
		"lea -128(%%rsp), %%rsp; pushq %[a]; pushq $-5; pushq 16(%[p]); " +
			"popq %[b]; popq 8(%[p]); pop %%rdx; lea 128(%%rsp), %%rsp",
		"andl $7, %%ecx; jrcxz 2f; 1: addq %%rcx, %[a]; loop 1b; jmp 3f; 2: decq %[a]; 3: jecxz 4f; incq %[b]; 4:",
		"andl $3, %%ecx; mov %[p], %%rsi; lea 3(%[p]), %%rdi; rep movsb; movsq; rep stosl; stosw; movsw; " +
			"sub %[p], %%rdi; mov %%rdi, %[a]",
		"andl $3, %%ecx; lea 8(%[p]), %%rsi; mov %[p], %%rdi; rep movsq; movl $2, %%ecx; rep stosb",
	} {
		all = append(all, trial{code: code})
	}
	add("q", strings.ReplaceAll(vectorForms[2].names, " ", ","), "Y, X", "", "")
	add("q", "pxor,psubusb,pcmpeqd,pcmpgtb,pandn,paddw", "X, X|M, X", "", "")
	add("q", "psllw,pslld,psllq,psrlw,psrld,psrlq,psraw,psrad", "$5, X|$40, X|Y, X", "", "s->y[0] %= s->c & 1 ? 70 : ~(u64)0;")
	add("q", "pslldq,psrldq", "$3, X|$9, X|$16, X", "", "")
	add("q", "pshufd,pshuflw,pshufhw,shufps", "$0x1b, Y, X|$0xd2, M, X", "", "")
	add("q", "shufpd", "$1, Y, X|$2, Y, X", "", "")
	add("l", "pinsrw", "$5, B, X|$2, M, X", "", "")
	add("l", "pextrw", "$6, X, A", "", "")
	add("l", "pmovmskb,movd", "X, A", "", "")
	add("q", "movd,movq", "X, A|B, X|M, X|X, M", "", "")
	add("q", "movq", "Y, X", "", "")
	add("q", "movdqa,movdqu,movaps,movups,movapd,movupd", "Y, X|M, X|X, M", "", "")
	add("q", "movntdq,movntps", "X, M", "", "")
	add("q", "lddqu", "M, X", "", "")
	return all
}

// trialProgram prints for each trial a hash of the machine's state after it, over edge and random operands.
func trialProgram(t *testing.T, all []trial) string {
	var b, table strings.Builder
	for i, one := range all {
		var flags string
		for k, flag := range one.flags {
			flags += fmt.Sprintf(`, "=@cc%c"(s->flags[%d])`, flag, k)
		}
		vectors := ""
		if strings.Contains(one.code, "%[x]") {
			vectors = `, [x] "+x"(s->x), [y] "+x"(s->y)`
		}
		fmt.Fprintf(&b, "static void t%d(struct state *s) { u64 a, b, ax, c, d, f = s->f; %s\n", i, one.setup)
		fmt.Fprintf(&b, "  a = s->a, b = s->b, ax = s->ax, c = s->c, d = s->d;\n")
		registers := `[a] "+r"(a), [b] "+r"(b), "+a"(ax), "+c"(c), "+d"(d)`
		if strings.Contains(one.code, "%h") {
			registers = `[a] "+Q"(a), [b] "+Q"(b)`
		}
		fmt.Fprintf(&b, "  asm volatile(\"addb %%b[g], %%b[f]; %s\" : %s, [f] \"+r\"(f)%s%s "+
			": [p] \"r\"(s->m), [g] \"r\"(s->f >> 8) : \"memory\", \"rsi\", \"rdi\");\n",
			one.code, registers, vectors, flags)
		fmt.Fprintf(&b, "  s->a = a, s->b = b, s->ax = ax, s->c = c, s->d = d; }\n")
		fmt.Fprintf(&table, "  {t%d, %q},\n", i, one.code+" : "+one.flags)
	}
	return strings.NewReplacer("TRIALS", b.String(), "TABLE", table.String()).Replace(read(t, "trials.c"))
}

func TestEachInstruction(t *testing.T) {
	all := trials()
	original := trialProgram(t, all)
	tried := strings.Fields(strings.ReplaceAll(original+read(t, "functions.s")+read(t, "statements.c"), ";", " "))
	for _, f := range slices.Concat(integerForms, vectorForms) {
		for name := range strings.FieldsSeq(f.names) {
			if !slices.ContainsFunc(tried, func(word string) bool { return strings.HasPrefix(strings.Trim(word, `"`), name) }) {
				t.Errorf("no trial has %s", name)
			}
		}
	}
	sameEverywhere(t, map[string]string{"a.c": original}, map[string]string{"a.c": string(portAll(t, original).Text)}, "-O1")
}

// statements.c fires every idiom, and counts from several threads.
func TestStatementsAndIdioms(t *testing.T) {
	original := read(t, "statements.c")
	result := portAll(t, original)
	var fired []string
	for _, it := range result.Items {
		fired = append(fired, it.Idioms...)
	}
	for _, rule := range idiomRules().File.Rules {
		if !slices.Contains(fired, rule.Name) {
			t.Errorf("no statement fires %s", rule.Name)
		}
	}
	sameEverywhere(t, map[string]string{"a.c": original}, map[string]string{"a.c": string(result.Text)}, "-O2")
}

func TestPitfalls(t *testing.T) {
	original := read(t, "pitfalls.c")
	translated := string(portAll(t, original).Text)
	sameEverywhere(t, map[string]string{"a.c": original}, map[string]string{"a.c": translated}, "-O2")
}

func TestAUseFromElsewhereDoesNotCompile(t *testing.T) {
	header := portAll(t, "#define OP(text, x) asm(text \" %0\" : \"+r\"(x))\n#define INC(x) OP(\"incl\", x)\n").Text
	for use, fits := range map[string]bool{"INC(x)": true, `OP("decl", x)`: false} {
		compile := exec.CommandContext(t.Context(), testenv.Tool(t, "gcc"), "-fsyntax-only", "-xc", "-")
		compile.Stdin = strings.NewReader(string(header) + "void f(int x) { " + use + "; }")
		out, err := compile.CombinedOutput()
		if fits != (err == nil) || fits == strings.Contains(string(out), "was not translated") {
			t.Errorf("%s: %v\n%s", use, err, out)
		}
	}
}

func TestAnotherValueForAMacrosDefaultDoesNotCompile(t *testing.T) {
	c := portAll(t, "#ifndef OP\n#define OP \"incl\"\n#endif\nvoid f(int x) { asm(OP \" %0\" : \"+r\"(x)); }\n").Text
	for flag, fits := range map[string]bool{"-UOP": true, `-DOP="decl"`: false} {
		compile := exec.CommandContext(t.Context(), testenv.Tool(t, "gcc"), flag, "-fsyntax-only", "-xc", "-")
		compile.Stdin = strings.NewReader(string(c))
		out, err := compile.CombinedOutput()
		if fits != (err == nil) || fits == strings.Contains(string(out), "was not translated") {
			t.Errorf("%s: %v\n%s", flag, err, out)
		}
	}
}

func portFunctions(t testing.TB) (original, translated map[string]string) {
	header, main := read(t, "functions.h"), read(t, "functions_main.c")
	result, err := new(Porter).Assembly(t.Context(), []byte(read(t, "functions.s")), header, "#include \"functions.h\"\n")
	return map[string]string{"functions.h": header, "main.c": main, "f.s": read(t, "functions.s")},
		map[string]string{"functions.h": header, "main.c": main, "f.c": string(complete(t, result, err).Text)}
}

func TestFunctions(t *testing.T) {
	original, translated := portFunctions(t)
	sameEverywhere(t, original, translated, "-O2")
}

// BenchmarkRoutines times routines of testdata/functions.s as written and as translated, over data in the cache.
func BenchmarkRoutines(b *testing.B) {
	original, translated := portFunctions(b)
	programs := map[string]string{
		"original":   build(b, original, testenv.Tool(b, "gcc"), "-O2"),
		"translated": build(b, translated, testenv.Tool(b, "gcc"), "-O2"),
	}
	for _, routine := range []string{"checksum", "blend", "count_byte", "sad"} {
		for _, version := range []string{"original", "translated"} {
			b.Run(routine+"/"+version, func(b *testing.B) {
				run := exec.CommandContext(b.Context(), programs[version], routine, fmt.Sprint(b.N))
				if err := run.Run(); err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(run.ProcessState.UserTime().Nanoseconds())/float64(b.N), "cpu-ns/op")
			})
		}
	}
}
