# Functions as people write them.
	.set	STEP, 4 * 8

	.section .rodata
	.p2align 4
sign:	.quad	1 << 63, 0
round:	.short	128, 128, 128, 128, 128, 128, 128, 128
digits:	.ascii	"0123456789"
	.asciz	"abcde\146"
	.set	DIGITS, . - digits - 1

	.data
ticket:	.quad	41

	.text
	.globl	checksum, blend, count_byte, sad, nine, flip, hex_digit, next_ticket, twice_plus

# The one's complement sum of 4 * n words.
	.type	checksum, @function
checksum:
	xorl	%eax, %eax
	.p2align 4
1:	adcq	(%rdi), %rax
	adcq	8(%rdi), %rax
	adcq	16(%rdi), %rax
	adcq	24(%rdi), %rax
	leaq	STEP(%rdi), %rdi
	decq	%rsi
	jnz	1b
	adcq	$0, %rax
	ret
	.size	checksum, . - checksum

# to = (a * weight + b * (256 - weight) + 128) / 256, sixteen bytes at a time.
blend:
	movd	%r8d, %xmm6
	negl	%r8d
	addl	$256, %r8d
	movd	%r8d, %xmm7
	pshuflw	$0, %xmm6, %xmm6
	pshuflw	$0, %xmm7, %xmm7
	punpcklqdq %xmm6, %xmm6
	punpcklqdq %xmm7, %xmm7
	movdqa	round(%rip), %xmm5
	pxor	%xmm4, %xmm4
	xorl	%eax, %eax
	.p2align 4
.Lblend:
	movdqu	(%rsi,%rax), %xmm0
	movdqu	(%rdx,%rax), %xmm2
	movdqa	%xmm0, %xmm1
	movdqa	%xmm2, %xmm3
	punpcklbw %xmm4, %xmm0
	punpckhbw %xmm4, %xmm1
	punpcklbw %xmm4, %xmm2
	punpckhbw %xmm4, %xmm3
	pmullw	%xmm6, %xmm0
	pmullw	%xmm6, %xmm1
	pmullw	%xmm7, %xmm2
	pmullw	%xmm7, %xmm3
	paddw	%xmm2, %xmm0
	paddw	%xmm3, %xmm1
	paddw	%xmm5, %xmm0
	paddw	%xmm5, %xmm1
	psrlw	$8, %xmm0
	psrlw	$8, %xmm1
	packuswb %xmm1, %xmm0
	movdqu	%xmm0, (%rdi,%rax)
	addq	$16, %rax
	cmpq	%rcx, %rax
	jb	.Lblend
	ret

count_byte:
	movd	%edx, %xmm1
	punpcklbw %xmm1, %xmm1
	punpcklwd %xmm1, %xmm1
	pshufd	$0, %xmm1, %xmm1
	xorl	%eax, %eax
	.p2align 4
1:	movdqu	-16(%rdi,%rsi), %xmm0
	pcmpeqb	%xmm1, %xmm0
	pmovmskb %xmm0, %edx
	testl	%edx, %edx
	jz	3f
2:	incq	%rax
	leal	-1(%rdx), %ecx
	andl	%ecx, %edx
	jnz	2b
3:	subq	$16, %rsi
	jnz	1b
	rep ret

sad:
	pxor	%xmm0, %xmm0
	.p2align 4
1:	movdqu	-16(%rdi,%rdx), %xmm1
	movdqu	-16(%rsi,%rdx), %xmm2
	psadbw	%xmm2, %xmm1
	paddq	%xmm1, %xmm0
	subq	$16, %rdx
	jnz	1b
	movhlps	%xmm0, %xmm1
	paddq	%xmm1, %xmm0
	movd	%xmm0, %eax
	ret

# Three arguments are on the stack, and there is a frame with a realigned part.
nine:
	.cfi_startproc
	pushq	%rbp
	movq	%rsp, %rbp
	pushq	%rbx
	subq	$40, %rsp
	andq	$-32, %rsp
	movq	%rdi, (%rsp)
	movslq	%esi, %rbx
	movswq	%dx, %rdx
	movsbq	%cl, %rcx
	leaq	(%rbx,%rdx,2), %rax
	leaq	(%rax,%rcx,4), %rax
	imulq	%r8, %rax
	subq	%r9, %rax
	xorq	16(%rbp), %rax
	movl	24(%rbp), %edx
	addq	%rdx, %rax
	movq	32(%rbp), %rdx
	addq	(%rdx), %rax
	addq	(%rsp), %rax
	movq	-8(%rbp), %rbx
	leave
	ret
	.cfi_endproc

flip:
	movaps	%xmm1, %xmm0
	xorpd	sign(%rip), %xmm0
	ret

hex_digit:
	andl	$DIGITS - 1, %edi
	leaq	digits(%rip), %rax
	movb	(%rax,%rdi), %al
	ret

next_ticket:
	movl	$1, %eax
	lock xaddq %rax, ticket(%rip)
	ret

twice_plus:
	pushq	%rbx
	movq	%rdi, %rbx
	call	twice@PLT
	leaq	(%rax,%rbx), %rdi
	popq	%rbx
	jmp	twice@PLT

	.section .note.GNU-stack, "", @progbits

	.text
	.globl two_plus, char_plus, letter_plus, undeclared_plus
two_plus:
	incl	%edi
char_plus:
letter_plus:
undeclared_plus:
	leal	1(%rdi), %eax
	ret

	.globl to_alias, before_middle, with_middle, after_middle, is_one, far_alias
	.weak weak_alias, replaced
	.set far_alias, weak_alias
to_alias:
	jmp	weak_alias
before_middle:
	leaq	100(%rdi), %rax
	testb	$1, %dil
	jnz	.Lmiddle
	testb	$2, %dil
	jnz	1f
	ret
1:
with_middle:
	movq	%rdi, %rax
.Lmiddle:
	addq	%rax, %rax
	ret
after_middle:
	leaq	-7(%rdi), %rax
	jmp	.Lmiddle
	.set weak_alias, with_middle

replaced:
	xorl	%eax, %eax
	ret

is_one:
	movq	$-1, %rax
	cmpq	$1, %rdi
	sete	%al
	ret
