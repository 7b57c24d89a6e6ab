! Cools a rod by implicit Euler steps that grow longer: (I + dt K) u = u_before.
program heat
  use clspai
  use, intrinsic :: iso_fortran_env, only: real64
  implicit none
  integer, parameter :: n = 100
  integer :: row_starts(n + 1), columns(3*n - 2), i, j, p, step
  real(real64) :: identity(3*n - 2), stiffness(3*n - 2), u(n), before(n), dt
  type(clspai_solver) :: solver

  p = 0
  do i = 1, n
    row_starts(i) = p + 1
    do j = max(i - 1, 1), min(i + 1, n)
      p = p + 1
      columns(p) = j
      identity(p) = merge(1, 0, i == j)
      stiffness(p) = merge(2, -1, i == j)*(n + 1)**2
    end do
  end do
  row_starts(n + 1) = p + 1

  u = sin([(i, i=1, n)]*acos(-1.0_real64)/(n + 1))
  dt = 1e-3_real64
  call solver%set('rtol', 1e-10_real64)
  call solver%create(row_starts, columns, identity + dt*stiffness)
  do step = 1, 5
    before = u
    call solver%solve(before, u)
    if (.not. solver%converged()) error stop solver%text('outcome')
    print '(a, i0, a, f10.8)', 'step ', step, ': peak ', maxval(u)
    dt = 2*dt
    call solver%refresh(identity + dt*stiffness)
  end do
  call solver%destroy()
end program
