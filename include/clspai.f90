! clspai for Fortran 2018: a solver and a preconditioner for CSR arrays whose indices count from 1.
!
! Compile this file with your program, and link libclspai. A call that can fail takes an optional `stat`, which is 0 or
! a clspai_status of clspai.h; message() then gives the cause. Without `stat`, a failure stops the program.
! Warnings go to standard error. An object belongs to one thread at a time, and must not be copied.
module clspai
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private

  integer(c_int), parameter :: ok = 0, error_argument = 1
  integer(c_int), parameter :: real_double = 0, real_single = 1, complex_double = 2, complex_single = 3
  integer(c_int), parameter :: index_64 = 1

  ! What a solver and a preconditioner share.
  type, abstract :: base
    private
    type(c_ptr) :: context = c_null_ptr, options = c_null_ptr, handle = c_null_ptr, report = c_null_ptr
    integer(c_int64_t), allocatable :: row_starts(:), columns(:)
    character(:), allocatable :: cause
    logical :: names_precision = .false.
  contains
    procedure :: set, open_device, destroy, message, number, text
    procedure, private :: create_d32, create_s32, create_z32, create_c32, create_d64, create_s64, create_z64, create_c64
    generic :: create => create_d32, create_s32, create_z32, create_c32, create_d64, create_s64, create_z64, create_c64
    procedure, private :: refresh_d, refresh_s, refresh_z, refresh_c
    generic :: refresh => refresh_d, refresh_s, refresh_z, refresh_c
  end type

  type, public, extends(base) :: clspai_solver
  contains
    procedure, private :: solve_d, solve_s, solve_z, solve_c
    generic :: solve => solve_d, solve_s, solve_z, solve_c
    procedure :: converged
  end type

  type, public, extends(base) :: clspai_preconditioner
  contains
    procedure, private :: apply_d, apply_s, apply_z, apply_c
    generic :: apply => apply_d, apply_s, apply_z, apply_c
  end type

  ! gfortran 12 loses `value` where procedures share an abstract interface, so each has its own.
  interface
    subroutine clspai_context_destroy(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine
    subroutine clspai_options_destroy(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine
    subroutine clspai_matrix_destroy(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine
    subroutine clspai_report_destroy(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine
    subroutine clspai_solver_destroy(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine
    subroutine clspai_preconditioner_destroy(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine
    integer(c_size_t) function strlen(string) bind(c)
      import
      type(c_ptr), value :: string
    end function
    integer(c_int) function clspai_context_create(out) bind(c)
      import
      type(c_ptr) :: out
    end function
    type(c_ptr) function clspai_context_message(context) bind(c)
      import
      type(c_ptr), value :: context
    end function
    subroutine clspai_context_set_notice_handler(context, handler, data) bind(c)
      import
      type(c_ptr), value :: context, data
      type(c_funptr), value :: handler
    end subroutine
    integer(c_int) function clspai_context_open_device(context, choice) bind(c)
      import
      type(c_ptr), value :: context
      character(kind=c_char), intent(in) :: choice(*)
    end function
    real(c_double) function clspai_report_number(report, name) bind(c)
      import
      type(c_ptr), value :: report
      character(kind=c_char), intent(in) :: name(*)
    end function
    type(c_ptr) function clspai_report_text(report, name) bind(c)
      import
      type(c_ptr), value :: report
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int) function clspai_matrix_create(context, rows, cols, index, first, row_starts, columns, scalar, &
                                                 values, out) bind(c)
      import
      type(c_ptr), value :: context, values
      integer(c_int64_t), value :: rows, cols
      integer(c_int), value :: index, first, scalar
      integer(c_int64_t), intent(in) :: row_starts(*), columns(*)
      type(c_ptr) :: out
    end function
    integer(c_int) function clspai_options_create(context, out) bind(c)
      import
      type(c_ptr), value :: context
      type(c_ptr) :: out
    end function
    integer(c_int) function clspai_options_set(context, options, name, value) bind(c)
      import
      type(c_ptr), value :: context, options
      character(kind=c_char), intent(in) :: name(*), value(*)
    end function
    integer(c_int) function clspai_preconditioner_create(context, a, options, out) bind(c)
      import
      type(c_ptr), value :: context, a, options
      type(c_ptr) :: out
    end function
    integer(c_int) function clspai_preconditioner_describe(m, out) bind(c)
      import
      type(c_ptr), value :: m
      type(c_ptr) :: out
    end function
    integer(c_int) function clspai_preconditioner_apply(m, operation, scalar, x, y) bind(c)
      import
      type(c_ptr), value :: m, x, y
      integer(c_int), value :: operation, scalar
    end function
    integer(c_int) function clspai_preconditioner_refresh(m, a) bind(c)
      import
      type(c_ptr), value :: m, a
    end function
    integer(c_int) function clspai_solver_create(context, a, m, options, out) bind(c)
      import
      type(c_ptr), value :: context, a, m, options
      type(c_ptr) :: out
    end function
    integer(c_int) function clspai_solver_solve(solver, options, columns, scalar, b, x, out) bind(c)
      import
      type(c_ptr), value :: solver, options, b, x
      integer(c_int64_t), value :: columns
      integer(c_int), value :: scalar
      type(c_ptr) :: out
    end function
    integer(c_int) function clspai_solver_refresh(solver, a, keep) bind(c)
      import
      type(c_ptr), value :: solver, a
      integer(c_int), value :: keep
    end function
  end interface

contains

  ! A flag of the command line without its dashes, for the next create. The value is text, a number or a logical.
  subroutine set(self, name, value, stat)
    class(base), intent(inout) :: self
    character(*), intent(in) :: name
    class(*), intent(in) :: value
    integer, intent(out), optional :: stat
    character(:), allocatable :: word
    integer(c_int) :: status

    word = repeat(' ', 40)
    select type (value)
    type is (character(*)); word = value
    type is (logical); word = merge('true ', 'false', value)
    type is (integer(c_int32_t)); write (word, '(i0)') value
    type is (integer(c_int64_t)); write (word, '(i0)') value
    type is (real(c_float)); write (word, '(es40.8e3)') value
    type is (real(c_double)); write (word, '(es40.16e3)') value
    end select
    call start(self)
    status = clspai_options_set(self%context, self%options, to_c(name), to_c(word))
    if (status == ok .and. name == 'precision') self%names_precision = .true.
    call finish(self, status, stat)
  end subroutine

  ! 'gpu', 'cpu', an index or part of a name; before the first create.
  subroutine open_device(self, choice, stat)
    class(base), intent(inout) :: self
    character(*), intent(in) :: choice
    integer, intent(out), optional :: stat

    call start(self)
    call finish(self, clspai_context_open_device(self%context, to_c(choice)), stat)
  end subroutine

  ! Copies a square A of size(row_starts) - 1 rows.
  subroutine create_any(self, row_starts, columns, scalar, values, count, stat)
    class(base), intent(inout) :: self
    integer(c_int64_t), intent(in) :: row_starts(:), columns(:)
    integer(c_int), intent(in) :: scalar
    type(c_ptr), intent(in) :: values
    integer, intent(in) :: count
    integer, intent(out), optional :: stat
    type(c_ptr) :: a
    integer(c_int) :: status

    call start(self)
    call drop(self)
    self%row_starts = row_starts
    self%columns = columns
    call make_matrix(self, scalar, values, count, a, status)
    if (status == ok .and. .not. self%names_precision) &
      status = clspai_options_set(self%context, self%options, to_c('precision'), &
                                  to_c(merge('single', 'double', any(scalar == [real_single, complex_single]))))
    if (status == ok) then
      select type (self)
      class is (clspai_solver)
        status = clspai_solver_create(self%context, a, c_null_ptr, self%options, self%handle)
      class default
        status = clspai_preconditioner_create(self%context, a, self%options, self%handle)
        if (status == ok) status = clspai_preconditioner_describe(self%handle, self%report)
      end select
    end if
    call clspai_matrix_destroy(a)
    call finish(self, status, stat)
  end subroutine

  ! New values on the pattern of create. With `keep`, M stays as it is.
  subroutine refresh_any(self, scalar, values, count, keep, stat)
    class(base), intent(inout) :: self
    integer(c_int), intent(in) :: scalar
    type(c_ptr), intent(in) :: values
    integer, intent(in) :: count
    logical, intent(in), optional :: keep
    integer, intent(out), optional :: stat
    type(c_ptr) :: a
    integer(c_int) :: status, keeps

    keeps = 0
    if (present(keep)) keeps = merge(1, 0, keep)
    a = c_null_ptr
    call require(self, c_associated(self%handle), 'create must come before refresh', status)
    if (status == ok) call make_matrix(self, scalar, values, count, a, status)
    if (status == ok) then
      select type (self)
      class is (clspai_solver)
        status = clspai_solver_refresh(self%handle, a, keeps)
      class default
        if (keeps == 0) status = clspai_preconditioner_refresh(self%handle, a)
      end select
    end if
    call clspai_matrix_destroy(a)
    call finish(self, status, stat)
  end subroutine

  ! Frees all that the object holds, its options too. It may then be used anew.
  subroutine destroy(self)
    class(base), intent(inout) :: self

    call drop(self)
    call clspai_options_destroy(self%options)
    call clspai_context_destroy(self%context)
    self%names_precision = .false.
    self%options = c_null_ptr
    self%context = c_null_ptr
  end subroutine

  ! Why the last call failed, or nothing.
  function message(self)
    class(base), intent(in) :: self
    character(:), allocatable :: message

    message = ''
    if (allocated(self%cause)) message = self%cause
  end function

  ! A key of the last solve, or of a preconditioner's build, as the command line's JSON has it. NaN if there is none.
  real(c_double) function number(self, name)
    class(base), intent(in) :: self
    character(*), intent(in) :: name

    number = clspai_report_number(self%report, to_c(name))
  end function

  function text(self, name)
    class(base), intent(in) :: self
    character(*), intent(in) :: name
    character(:), allocatable :: text

    text = from_c(clspai_report_text(self%report, to_c(name)))
  end function

  logical function converged(self)
    class(clspai_solver), intent(in) :: self

    converged = c_associated(self%report)
    if (converged) converged = self%number('converged') > 0
  end function

  ! Solves A x = b, for b of the shape (n) or (n, k). x holds the initial guess.
  subroutine solve_any(self, scalar, b, b_shape, x, x_shape, stat)
    class(clspai_solver), intent(inout) :: self
    integer(c_int), intent(in) :: scalar
    type(c_ptr), intent(in) :: b, x
    integer, intent(in) :: b_shape(:), x_shape(:)
    integer, intent(out), optional :: stat
    integer(c_int) :: status

    call clspai_report_destroy(self%report)
    self%report = c_null_ptr
    call require_vectors(self, b_shape, x_shape, status)
    if (status == ok) status = clspai_solver_solve(self%handle, c_null_ptr, product(int(b_shape(2:), c_int64_t)), &
                                                   scalar, b, x, self%report)
    call finish(self, status, stat)
  end subroutine

  ! y = M x
  subroutine apply_any(self, scalar, x, x_shape, y, y_shape, stat)
    class(clspai_preconditioner), intent(inout) :: self
    integer(c_int), intent(in) :: scalar
    type(c_ptr), intent(in) :: x, y
    integer, intent(in) :: x_shape(:), y_shape(:)
    integer, intent(out), optional :: stat
    integer(c_int) :: status

    call require_vectors(self, x_shape, y_shape, status)
    if (status == ok) status = clspai_preconditioner_apply(self%handle, 0_c_int, scalar, x, y)
    call finish(self, status, stat)
  end subroutine

  subroutine start(self)
    class(base), intent(inout) :: self

    if (c_associated(self%context)) return
    call finish(self, clspai_context_create(self%context))
    call clspai_context_set_notice_handler(self%context, c_funloc(print_notice), c_null_ptr)
    call finish(self, clspai_options_create(self%context, self%options))
    call finish(self, clspai_options_set(self%context, self%options, to_c('method'), to_c('auto')))
  end subroutine

  subroutine drop(self)
    class(base), intent(inout) :: self

    select type (self)
    class is (clspai_solver); call clspai_solver_destroy(self%handle)
    class default; call clspai_preconditioner_destroy(self%handle)
    end select
    call clspai_report_destroy(self%report)
    self%handle = c_null_ptr
    self%report = c_null_ptr
    if (allocated(self%row_starts)) deallocate (self%row_starts, self%columns)
  end subroutine

  ! The module's own refusals have a negative status until finish has seen them.
  subroutine require(self, holds, cause, status)
    class(base), intent(inout) :: self
    logical, intent(in) :: holds
    character(*), intent(in) :: cause
    integer(c_int), intent(out) :: status

    status = merge(ok, -error_argument, holds)
    if (.not. holds) self%cause = cause
  end subroutine

  subroutine finish(self, status, stat)
    class(base), intent(inout) :: self
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat

    if (status == ok) self%cause = ''
    if (status > ok) self%cause = from_c(clspai_context_message(self%context))
    if (present(stat)) then
      stat = abs(status)
    else if (status /= ok) then
      error stop 'clspai: '//self%cause
    end if
  end subroutine

  subroutine require_vectors(self, given, wanted, status)
    class(base), intent(inout) :: self
    integer, intent(in) :: given(:), wanted(:)
    integer(c_int), intent(out) :: status

    call require(self, c_associated(self%handle), 'create must come before solve and apply', status)
    if (status == ok) call require(self, size(given) == size(wanted) .and. any(size(given) == [1, 2]), &
                                   'the vectors must both have rank 1 or both rank 2', status)
    if (status == ok) call require(self, all(given == wanted), 'the vectors must have one shape', status)
    if (status == ok) call require(self, given(1) == size(self%row_starts) - 1, &
                                   'the vectors must have as many rows as A', status)
  end subroutine

  subroutine make_matrix(self, scalar, values, count, a, status)
    class(base), intent(inout) :: self
    integer(c_int), intent(in) :: scalar
    type(c_ptr), intent(in) :: values
    integer, intent(in) :: count
    type(c_ptr), intent(out) :: a
    integer(c_int), intent(out) :: status
    integer(c_int64_t) :: order

    a = c_null_ptr
    order = size(self%row_starts) - 1
    call require(self, order > 0, 'row_starts must have an element for each row, and one more', status)
    if (status == ok) call require(self, maxval(self%row_starts) - 1 <= min(size(self%columns), count), &
                                   'row_starts names more entries than columns and values have', status)
    if (status == ok) status = clspai_matrix_create(self%context, order, order, index_64, 1_c_int, self%row_starts, &
                                                    self%columns, scalar, values, a)
  end subroutine

  function to_c(string)
    character(*), intent(in) :: string
    character(:, c_char), allocatable :: to_c

    to_c = trim(adjustl(string))//c_null_char
  end function

  function from_c(string)
    type(c_ptr), intent(in) :: string
    character(:), allocatable :: from_c
    character(kind=c_char), pointer :: letters(:)

    from_c = ''
    if (.not. c_associated(string)) return
    call c_f_pointer(string, letters, [strlen(string)])
    from_c = transfer(letters, repeat(' ', size(letters)))
  end function

  subroutine print_notice(data, notice) bind(c, name='')
    type(c_ptr), value :: data, notice

    if (.not. c_associated(data)) write (error_unit, '(2a)') 'clspai: ', from_c(notice)
  end subroutine

  ! The generic procedures, for each type of their arrays.

  subroutine create_d32(self, row_starts, columns, values, stat)
    class(base), intent(inout) :: self
    integer(c_int32_t), intent(in) :: row_starts(:), columns(:)
    real(c_double), intent(in), contiguous, target :: values(:)
    integer, intent(out), optional :: stat

    call create_any(self, int(row_starts, c_int64_t), int(columns, c_int64_t), real_double, &
                    c_loc(values), size(values), stat)
  end subroutine

  subroutine create_s32(self, row_starts, columns, values, stat)
    class(base), intent(inout) :: self
    integer(c_int32_t), intent(in) :: row_starts(:), columns(:)
    real(c_float), intent(in), contiguous, target :: values(:)
    integer, intent(out), optional :: stat

    call create_any(self, int(row_starts, c_int64_t), int(columns, c_int64_t), real_single, &
                    c_loc(values), size(values), stat)
  end subroutine

  subroutine create_z32(self, row_starts, columns, values, stat)
    class(base), intent(inout) :: self
    integer(c_int32_t), intent(in) :: row_starts(:), columns(:)
    complex(c_double_complex), intent(in), contiguous, target :: values(:)
    integer, intent(out), optional :: stat

    call create_any(self, int(row_starts, c_int64_t), int(columns, c_int64_t), complex_double, &
                    c_loc(values), size(values), stat)
  end subroutine

  subroutine create_c32(self, row_starts, columns, values, stat)
    class(base), intent(inout) :: self
    integer(c_int32_t), intent(in) :: row_starts(:), columns(:)
    complex(c_float_complex), intent(in), contiguous, target :: values(:)
    integer, intent(out), optional :: stat

    call create_any(self, int(row_starts, c_int64_t), int(columns, c_int64_t), complex_single, &
                    c_loc(values), size(values), stat)
  end subroutine

  subroutine create_d64(self, row_starts, columns, values, stat)
    class(base), intent(inout) :: self
    integer(c_int64_t), intent(in) :: row_starts(:), columns(:)
    real(c_double), intent(in), contiguous, target :: values(:)
    integer, intent(out), optional :: stat

    call create_any(self, row_starts, columns, real_double, c_loc(values), size(values), stat)
  end subroutine

  subroutine create_s64(self, row_starts, columns, values, stat)
    class(base), intent(inout) :: self
    integer(c_int64_t), intent(in) :: row_starts(:), columns(:)
    real(c_float), intent(in), contiguous, target :: values(:)
    integer, intent(out), optional :: stat

    call create_any(self, row_starts, columns, real_single, c_loc(values), size(values), stat)
  end subroutine

  subroutine create_z64(self, row_starts, columns, values, stat)
    class(base), intent(inout) :: self
    integer(c_int64_t), intent(in) :: row_starts(:), columns(:)
    complex(c_double_complex), intent(in), contiguous, target :: values(:)
    integer, intent(out), optional :: stat

    call create_any(self, row_starts, columns, complex_double, c_loc(values), size(values), stat)
  end subroutine

  subroutine create_c64(self, row_starts, columns, values, stat)
    class(base), intent(inout) :: self
    integer(c_int64_t), intent(in) :: row_starts(:), columns(:)
    complex(c_float_complex), intent(in), contiguous, target :: values(:)
    integer, intent(out), optional :: stat

    call create_any(self, row_starts, columns, complex_single, c_loc(values), size(values), stat)
  end subroutine

  subroutine refresh_d(self, values, keep, stat)
    class(base), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: values(:)
    logical, intent(in), optional :: keep
    integer, intent(out), optional :: stat

    call refresh_any(self, real_double, c_loc(values), size(values), keep, stat)
  end subroutine

  subroutine refresh_s(self, values, keep, stat)
    class(base), intent(inout) :: self
    real(c_float), intent(in), contiguous, target :: values(:)
    logical, intent(in), optional :: keep
    integer, intent(out), optional :: stat

    call refresh_any(self, real_single, c_loc(values), size(values), keep, stat)
  end subroutine

  subroutine refresh_z(self, values, keep, stat)
    class(base), intent(inout) :: self
    complex(c_double_complex), intent(in), contiguous, target :: values(:)
    logical, intent(in), optional :: keep
    integer, intent(out), optional :: stat

    call refresh_any(self, complex_double, c_loc(values), size(values), keep, stat)
  end subroutine

  subroutine refresh_c(self, values, keep, stat)
    class(base), intent(inout) :: self
    complex(c_float_complex), intent(in), contiguous, target :: values(:)
    logical, intent(in), optional :: keep
    integer, intent(out), optional :: stat

    call refresh_any(self, complex_single, c_loc(values), size(values), keep, stat)
  end subroutine

  subroutine solve_d(self, b, x, stat)
    class(clspai_solver), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: b(..)
    real(c_double), intent(inout), contiguous, target :: x(..)
    integer, intent(out), optional :: stat

    call solve_any(self, real_double, c_loc(b), shape(b), c_loc(x), shape(x), stat)
  end subroutine

  subroutine solve_s(self, b, x, stat)
    class(clspai_solver), intent(inout) :: self
    real(c_float), intent(in), contiguous, target :: b(..)
    real(c_float), intent(inout), contiguous, target :: x(..)
    integer, intent(out), optional :: stat

    call solve_any(self, real_single, c_loc(b), shape(b), c_loc(x), shape(x), stat)
  end subroutine

  subroutine solve_z(self, b, x, stat)
    class(clspai_solver), intent(inout) :: self
    complex(c_double_complex), intent(in), contiguous, target :: b(..)
    complex(c_double_complex), intent(inout), contiguous, target :: x(..)
    integer, intent(out), optional :: stat

    call solve_any(self, complex_double, c_loc(b), shape(b), c_loc(x), shape(x), stat)
  end subroutine

  subroutine solve_c(self, b, x, stat)
    class(clspai_solver), intent(inout) :: self
    complex(c_float_complex), intent(in), contiguous, target :: b(..)
    complex(c_float_complex), intent(inout), contiguous, target :: x(..)
    integer, intent(out), optional :: stat

    call solve_any(self, complex_single, c_loc(b), shape(b), c_loc(x), shape(x), stat)
  end subroutine

  subroutine apply_d(self, x, y, stat)
    class(clspai_preconditioner), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: x(:)
    real(c_double), intent(out), contiguous, target :: y(:)
    integer, intent(out), optional :: stat

    call apply_any(self, real_double, c_loc(x), shape(x), c_loc(y), shape(y), stat)
  end subroutine

  subroutine apply_s(self, x, y, stat)
    class(clspai_preconditioner), intent(inout) :: self
    real(c_float), intent(in), contiguous, target :: x(:)
    real(c_float), intent(out), contiguous, target :: y(:)
    integer, intent(out), optional :: stat

    call apply_any(self, real_single, c_loc(x), shape(x), c_loc(y), shape(y), stat)
  end subroutine

  subroutine apply_z(self, x, y, stat)
    class(clspai_preconditioner), intent(inout) :: self
    complex(c_double_complex), intent(in), contiguous, target :: x(:)
    complex(c_double_complex), intent(out), contiguous, target :: y(:)
    integer, intent(out), optional :: stat

    call apply_any(self, complex_double, c_loc(x), shape(x), c_loc(y), shape(y), stat)
  end subroutine

  subroutine apply_c(self, x, y, stat)
    class(clspai_preconditioner), intent(inout) :: self
    complex(c_float_complex), intent(in), contiguous, target :: x(:)
    complex(c_float_complex), intent(out), contiguous, target :: y(:)
    integer, intent(out), optional :: stat

    call apply_any(self, complex_single, c_loc(x), shape(x), c_loc(y), shape(y), stat)
  end subroutine
end module
