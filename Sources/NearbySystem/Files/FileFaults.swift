/// The seam through which tests make file-system calls fail.
package enum FileFaults {
  /// Asked before each call that this task and its children make, by the call's name.
  @TaskLocal package static var inject: (@Sendable (_ call: String) -> SystemError.Code?)?
  /// Stands in for the file system's own kind.
  @TaskLocal package static var wholeFlush: WholeFlush?
}

/// Runs a file-system call.
@discardableResult
func fileCall<Result: FixedWidthInteger>(_ call: String, _ body: () -> Result) throws(SystemError) -> Result {
  if let code = FileFaults.inject?(call) { throw SystemError(call, code) }
  return try checked(call, body)
}

/// Runs a file-system call on a path.
@discardableResult
func fileCall<Result: FixedWidthInteger>(
  _ call: String, _ path: BytePath, _ body: (UnsafePointer<CChar>) -> Result
) throws(SystemError) -> Result {
  if let code = FileFaults.inject?(call) { throw SystemError(call, code) }
  return try path.checked(call, body)
}
