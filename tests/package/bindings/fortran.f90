! What clspai.f90 promises. It ends with a failure that no `stat` takes.
program fortran
  use clspai
  use, intrinsic :: iso_fortran_env, only: int64, real32, real64
  implicit none
  integer, parameter :: starts(*) = [1, 3, 6, 8], columns(*) = [2, 1, 1, 2, 3, 2, 3]
  real(real64), parameter :: values(*) = [-2, 4, -1, 4, -2, -1, 4], b(*) = [0, 1, 10], right(*) = [1, 2, 3]
  complex(real64), parameter :: i = (0, 1)
  real(real64) :: x(3), two(3, 2), wide(6), strided(2, 3)
  real(real32) :: single(3)
  complex(real64) :: z(3)
  type(clspai_solver) :: solver
  type(clspai_preconditioner) :: m
  integer :: stat

  x = 0
  call solver%solve(b, x, stat)
  call refused('create must come')
  call solver%set('power', -1, stat)
  call refused('--power takes')
  call solver%create(starts - 1, columns - 1, values, stat)
  call refused('')
  call solver%create(starts, columns, values(:6), stat)
  call refused('more entries')

  call solver%set('method', 'jacobi  ')
  call solver%set('rtol', 1e-12_real64)
  call solver%create(int(starts, int64), int(columns, int64), values)
  call solver%solve(b, x)
  call check(solver%converged() .and. all(abs(x - right) < 1e-10) .and. solver%text('method') == 'jacobi', 'solve')
  call solver%solve(b, x)
  call check(nint(solver%number('iterations')) == 0, 'guess')
  two = 0
  call solver%solve(reshape([b, -2*b], [3, 2]), two)
  call check(all(abs(two - reshape([right, -2*right], [3, 2])) < 1e-10), 'columns')
  wide = 0
  strided = spread(b, 1, 2)
  call solver%solve(strided(1, :), wide(::2))
  call check(all(abs(wide - [1, 0, 2, 0, 3, 0]) < 1e-10), 'strides')
  call solver%solve(b, two, stat)
  call refused('rank')
  call solver%solve(b(:2), x(:2), stat)
  call refused('as many rows')
  call solver%refresh(2*values, keep=.true.)
  call solver%solve(b, x)
  call check(all(abs(x - right/2) < 1e-10), 'refresh')
  call solver%create(starts, columns, i*values)
  z = 0
  call solver%solve(cmplx(b, kind=real64), z)
  call check(all(abs(z + i*right) < 1e-10), 'complex')
  call solver%destroy()

  call m%set('method', 'spai')
  call m%set('power', 2)
  call m%set('adaptive', .false.)
  call m%create(starts, columns, real(values, real32))
  call m%apply(real(b, real32), single)
  call check(all(abs(single - right) < 1e-4) .and. m%text('precision') == 'single', 'apply')
  call m%refresh(2*values)
  call m%apply(b, x)
  call check(all(abs(x - right/2) < 1e-4), 'refresh of M')
  call m%destroy()

  print '(a)', 'passed'
  call m%set('method', 'best')

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (.not. holds) error stop what
  end subroutine

  subroutine refused(cause)
    character(*), intent(in) :: cause

    call check(stat /= 0 .and. index(solver%message(), cause) > 0 .and. .not. solver%converged(), cause)
  end subroutine
end program
