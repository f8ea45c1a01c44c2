/* The workload's entry as a Linux program, for qemu-user: writes workload(argv[1]) as four bytes. */
#define SYS_EXIT 4001
#define SYS_WRITE 4004

        .globl  _start
_start: lw      $t0, 8($sp)
        move    $a0, $zero
digit:  lbu     $t1, 0($t0)
        beqz    $t1, run
        sll     $t2, $a0, 2
        addu    $a0, $t2
        sll     $a0, 1
        addu    $a0, $t1
        addiu   $a0, -'0'
        addiu   $t0, 1
        b       digit
run:    addiu   $sp, -32
        jal     workload
        sw      $v0, 16($sp)
        li      $a0, 1
        addiu   $a1, $sp, 16
        li      $a2, 4
        li      $v0, SYS_WRITE
        syscall
        move    $a0, $zero
        li      $v0, SYS_EXIT
        syscall
