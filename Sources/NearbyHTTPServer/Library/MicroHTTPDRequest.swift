import CMicroHTTPD
import NearbySystem

/// One request as libmicrohttpd's thread sees it. Each step blocks until the handler has done its part,
/// and returns false to have the client disconnected.
final class MicroHTTPDRequest {
  /// `MHD_CONTENT_READER_END_OF_STREAM` and `…_WITH_ERROR`, macros that Swift does not import.
  private static let endOfStream: Int = -1
  private static let endWithError: Int = -2

  let request: HTTPRequest

  private let handle: MicroHTTPD.Object
  private let library: MicroHTTPD
  private let idleSeconds: UInt32
  private var drainedBytes: UInt64 = 0

  private var bridge: HandlerBridge { request.bridge }

  init?(
    _ handle: MicroHTTPD.Object, method: String, path: MicroHTTPD.Text, library: MicroHTTPD,
    idleSeconds: UInt32
  ) {
    guard let socket = library.info(.CONNECTION_INFO_CONNECTION_FD, of: handle, as: Int32.self),
      let address = library.info(.CONNECTION_INFO_CLIENT_ADDRESS, of: handle, as: UnsafeRawPointer.self),
      let client = SocketAddress(sockaddr: address), let waiter = try? HangUpWaiter(watching: socket)
    else { return nil }
    self.handle = handle
    self.library = library
    self.idleSeconds = idleSeconds
    request = HTTPRequest(
      method: method, escapedPath: [UInt8](cString: path),
      escapedQuery: library.values(.GET_ARGUMENT_KIND, of: handle),
      headers: library.values(.HEADER_KIND, of: handle), client: client, bridge: HandlerBridge(waiter: waiter)
    )
  }

  /// An answer at this point spares the client its upload, but costs it the connection.
  func headArrived() -> Bool {
    let waitsForLeave = request.header("Expect")?.lowercased() == "100-continue"
    guard waitsForLeave || request.contentLength ?? 0 > HTTPServerLimits.drainedBytes else { return true }
    guard let wantsBody = offTheClock(bridge.blockUntilHandlerActs) else { return false }
    return wantsBody || bodyEnded()
  }

  func bodyArrived(_ piece: UnsafeRawBufferPointer) -> Bool {
    guard let unread = offTheClock({ bridge.blockUntilRead(piece) }) else { return false }
    drainedBytes += UInt64(unread)
    return drainedBytes <= HTTPServerLimits.drainedBytes
  }

  func bodyEnded() -> Bool {
    guard let response = offTheClock(bridge.blockUntilAnswered), let object = makeObject(for: response.body)
    else {
      return false
    }
    defer { library.destroyResponse(object) }
    // The library refuses a value with a line break, so no text can add a header of its own.
    return response.headers.allSatisfy { library.addResponseHeader(object, $0.key, $0.value) == .YES }
      && library.queueResponse(handle, UInt32(response.status), object) == .YES
  }

  private func makeObject(for body: HTTPResponse.Body) -> MicroHTTPD.Object? {
    switch body {
    case .bytes(let bytes):
      return library.createResponseFromBuffer(bytes.count, bytes, .RESPMEM_MUST_COPY)
    case .stream(let length, _):
      return library.createResponseFromCallback(
        length ?? .max, HTTPServerLimits.responseBlockBytes,
        { context, _, start, count in
          guard let context else { return MicroHTTPDRequest.endWithError }
          let current = Unmanaged<MicroHTTPDRequest>.fromOpaque(context).takeUnretainedValue()
          return current.fill(UnsafeMutableRawBufferPointer(start: start, count: count))
        }, Unmanaged.passUnretained(self).toOpaque(), nil)
    }
  }

  private func fill(_ buffer: UnsafeMutableRawBufferPointer) -> Int {
    guard let count = offTheClock({ bridge.blockUntilWritten(into: buffer) }) else {
      return Self.endWithError
    }
    return count > 0 ? count : Self.endOfStream
  }

  /// Waits for the handler without the wait counting as the client's silence.
  private func offTheClock<Value>(_ wait: () -> Value) -> Value {
    cmhd_set_connection_timeout(library.setConnectionOption, handle, 0)
    defer { cmhd_set_connection_timeout(library.setConnectionOption, handle, idleSeconds) }
    return wait()
  }
}

extension MicroHTTPD {
  fileprivate func info<Value>(
    _ type: MHD_ConnectionInfoType, of connection: Object, as member: Value.Type
  ) -> Value? {
    // Only the one member lies at that address, not the whole union.
    cmhd_get_connection_info(getConnectionInfo, connection, type).map {
      UnsafeRawPointer($0).load(as: member)
    }
  }

  fileprivate func values(_ kind: MHD_ValueKind, of connection: Object) -> [HTTPRequest.Field] {
    var fields: [HTTPRequest.Field] = []
    withUnsafeMutablePointer(to: &fields) { fields in
      _ = getConnectionValues(
        connection, kind,
        { context, _, name, value in
          let field = (name.map([UInt8].init(cString:)) ?? [], value.map([UInt8].init(cString:)) ?? [])
          context?.assumingMemoryBound(to: [HTTPRequest.Field].self).pointee.append(field)
          return .YES
        }, fields)
    }
    return fields
  }
}
