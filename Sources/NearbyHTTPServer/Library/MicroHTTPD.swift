import CMicroHTTPD
import Nearby
import NearbySystem

/// The calls of libmicrohttpd that the server makes, under their C names less `MHD_`.
///
/// The library is loaded on first use. With GnuTLS that takes milliseconds and megabytes, which a
/// transfer between two of our own peers should not pay.
struct MicroHTTPD: @unchecked Sendable {
  typealias Object = OpaquePointer
  typealias Text = UnsafePointer<CChar>
  typealias Context = UnsafeMutableRawPointer

  static let shared: Result<MicroHTTPD, NearbyError> = Result {
    try MicroHTTPD(DynamicLibrary("libmicrohttpd.so.12"))
  }
  .mapError {
    NearbyError(
      .systemFailure, "cannot load libmicrohttpd (\($0)); install it: on Debian, libmicrohttpd12", cause: $0)
  }

  // These three are variadic, and are called through the wrappers of CMicroHTTPD.
  let startDaemon: UnsafeRawPointer
  let getConnectionInfo: UnsafeRawPointer
  let setConnectionOption: UnsafeRawPointer

  let addConnection:
    @convention(c) (Object, _ socket: Int32, _ address: UnsafeRawPointer, UInt32) -> MHD_Result
  let stopDaemon: @convention(c) (Object) -> Void
  let getConnectionValues: @convention(c) (Object, MHD_ValueKind, MHD_KeyValueIterator, Context) -> Int32
  let createResponseFromBuffer: @convention(c) (Int, UnsafeRawPointer?, MHD_ResponseMemoryMode) -> Object?
  let createResponseFromCallback:
    @convention(c) (
      UInt64, _ blockSize: Int, MHD_ContentReaderCallback, Context, MHD_ContentReaderFreeCallback?
    )
      -> Object?
  let addResponseHeader: @convention(c) (Object, _ name: Text, _ value: Text) -> MHD_Result
  let queueResponse: @convention(c) (Object, _ status: UInt32, _ response: Object) -> MHD_Result
  let destroyResponse: @convention(c) (Object) -> Void

  private init(_ library: DynamicLibrary) throws {
    startDaemon = try library.function("MHD_start_daemon")
    getConnectionInfo = try library.function("MHD_get_connection_info")
    setConnectionOption = try library.function("MHD_set_connection_option")
    addConnection = try library.function("MHD_add_connection")
    stopDaemon = try library.function("MHD_stop_daemon")
    getConnectionValues = try library.function("MHD_get_connection_values")
    createResponseFromBuffer = try library.function("MHD_create_response_from_buffer")
    createResponseFromCallback = try library.function("MHD_create_response_from_callback")
    addResponseHeader = try library.function("MHD_add_response_header")
    queueResponse = try library.function("MHD_queue_response")
    destroyResponse = try library.function("MHD_destroy_response")
  }
}
