/* Exceptions and last words that the other tables leave over: some say what they are, the rest are vague. */
#include "parse/failures/tables.h"

/* clang-format off */
/* The class is the keyword, since "nan" would make every line of a diverged run a candidate. */
#define NOT_FINITE(name) \
    {{name ": ", name ": .*(?i:\\bloss\\w* (?:is|was|became|becomes|went|contains?|has|=) .{0,20}\\bnan\\b" \
      "|\\bnan (?:or inf\\w* )?(?:\\w+ ){0,5}loss|loss(?:Tensor)? is inf or nan|Inf/NaN\\. Training has diverged)", \
      name ": Loss became infinite or NaN at iteration=312!"}, FAULT_NOT_FINITE, PROOF_CAUGHT, 0}

static const struct fault_row rows[] = {
    {{"ZeroDivisionError", "^ZeroDivisionError(?::|$)|^RuntimeError: ZeroDivisionError",
      "ZeroDivisionError: integer division or modulo by zero"}, FAULT_ZERO_DIVISION, PROOF_CAUGHT, 0},
    {{"division by zero", "^\\S*Error: .*(?i:integer) division by zero",
      "InvalidArgumentError: Integer division by zero"}, FAULT_ZERO_DIVISION, PROOF_CAUGHT, 0},
    {{"DivisionByZero", "^decimal\\.DivisionByZero", "decimal.DivisionByZero: [<class 'decimal.DivisionByZero'>]"},
     FAULT_ZERO_DIVISION, PROOF_CAUGHT, 0},
    {{"KeyboardInterrupt", "^(?:\\^C)*KeyboardInterrupt\\b:? *$|Detected KeyboardInterrupt", "KeyboardInterrupt"},
     FAULT_INTERRUPT, PROOF_CAUGHT, 0},
    {{"already at minimum", "(?:Exception|Error): Current loss scale already at minimum",
      "Exception: Current loss scale already at minimum - cannot decrease scale anymore."},
     FAULT_SCALE_EXHAUSTED, PROOF_CAUGHT, 0},
    {{"Minimum loss scale", "Error: Minimum loss scale reached",
      "FloatingPointError: Minimum loss scale reached (0.0001). Your loss is probably exploding."},
     FAULT_SCALE_EXHAUSTED, PROOF_CAUGHT, 0},
    {{"grad_scale is too small", "Error: grad_scale is too small", "RuntimeError: grad_scale is too small, exiting: 1e-08"},
     FAULT_SCALE_EXHAUSTED, PROOF_CAUGHT, 0},
    NOT_FINITE("FloatingPointError"), NOT_FINITE("RuntimeError"), NOT_FINITE("ValueError"),
    NOT_FINITE("AssertionError"), NOT_FINITE("Exception"), NOT_FINITE("InvalidArgumentError"),
    NOT_FINITE("NanLossDuringTrainingError"),
    /* Every rank raises this, with the tracebacks of those that failed. */
    {{"CheckpointException", "CheckpointException ranks: ?(?:dict_keys\\(\\[(?<suspect>\\d+)\\])?",
      "CheckpointException: CheckpointException ranks:dict_keys([2])"}, FAULT_EXCEPTION, PROOF_CAUGHT, FAILURE_SEVERAL},
    {{"cuDNN", "^\\S*Error: .*(?:cuDNN error|CUDNN_STATUS_|valid cuDNN algorithm|cuDNN failed to initialize)",
      "RuntimeError: cuDNN error: CUDNN_STATUS_EXECUTION_FAILED"}, FAULT_GPU_ERROR, PROOF_CAUGHT, 0},
    {{"launch failed", "^\\S*Error.*(?:Blas \\w+|cuDNN) launch failed", "InternalError: Blas GEMM launch failed : m=64"},
     FAULT_GPU_ERROR, PROOF_CAUGHT, 0},
    {{"cuda runtime error", "cuda runtime error \\(\\d+\\)", "RuntimeError: cuda runtime error (30) : unknown error"},
     FAULT_GPU_ERROR, PROOF_CAUGHT, 0},
    {{"(External)", "Error: \\(External\\) +CU[A-Z]+ error", "OSError: (External) CUBLAS error(3)."},
     FAULT_GPU_ERROR, PROOF_CAUGHT, 0},
    {{"what():", "^what\\(\\): ", "what():  vector::_M_range_check"}, FAULT_ABORT, PROOF_DEATH, 0},
    {{"(): invalid", "^(?:free|malloc|realloc|munmap_chunk)\\(\\): invalid ", "free(): invalid pointer"},
     FAULT_ABORT, PROOF_CAUGHT, 0},
    {{"double free", "^(?:free\\(\\): )?double free (?:or corruption|detected)", "double free or corruption (!prev)"},
     FAULT_ABORT, PROOF_CAUGHT, 0},
    {{"Check failed: ", "^(?:\\d+ +|F +)?(?:\\S+:\\d+\\] )?Check failed: ", "F kernels/conv_ops.cc:671] Check failed: stream->ok()"},
     FAULT_CHECK_FAILED, PROOF_CAUGHT, 0},
    {{"Assertion `", "^\\S+: \\S+\\.c(?:pp|u)?:\\d+: .*Assertion `.*' failed", "darknet: ./src/utils.c:256: error: Assertion `0' failed."},
     FAULT_ABORT, PROOF_DEATH, 0},
};
/* clang-format on */

const struct table exception_table = TABLE_OF(rows);
