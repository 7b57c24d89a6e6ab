# The programs that bench/run.py starts, side by side in the build folder.
add_custom_target(benchmarks)
add_dependencies(benchmarks clspai)

find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cublas AND TARGET CUDA::cudart_static)
  add_executable(clspai-cublas cublas.c)
  target_link_libraries(clspai-cublas PRIVATE CUDA::cublas CUDA::cudart_static)
  set_target_properties(clspai-cublas PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(benchmarks clspai-cublas)
endif()
