import CMicroHTTPD
import Nearby
import NearbySystem

/// A running libmicrohttpd, with a thread for each connection, and the tasks of its handlers.
final class MicroHTTPDServer: @unchecked Sendable {
  private let library: MicroHTTPD
  private let options: HTTPServerOptions
  private let handler: HTTPHandler
  private let tasks: TaskScope = TaskScope()
  private let openRequests: Monitor<Int>
  /// C strings that the library reads for as long as it runs.
  private var texts: [Buffer] = []
  private var handle: MicroHTTPD.Object?

  /// Without a `listener` it serves the connections that it is given.
  init(
    _ library: MicroHTTPD, listener: Socket?, options: HTTPServerOptions, openRequests: Monitor<Int>,
    handler: @escaping HTTPHandler
  )
    throws
  {
    self.library = library
    self.options = options
    self.openRequests = openRequests
    self.handler = handler
    var flags = [MHD_USE_THREAD_PER_CONNECTION, MHD_USE_POLL_INTERNAL_THREAD, MHD_USE_ITC]
    if options.certificate != nil { flags.append(MHD_USE_TLS) }
    if listener == nil { flags.append(MHD_USE_NO_LISTEN_SOCKET) }
    handle = cmhd_start_daemon(
      library.startDaemon, flags.reduce(0) { $0 | $1.rawValue }, Self.onRequest,
      Unmanaged.passUnretained(self).toOpaque(), try settings(listener: listener))
    guard handle != nil else {
      let hint = options.certificate == nil ? "" : "; it may lack HTTPS, or the key or certificate is damaged"
      throw NearbyError(.systemFailure, "libmicrohttpd would not start\(hint)")
    }
  }

  /// Serves a connection, or closes it if it is past a limit. It must not be called once `stop` has been.
  func take(_ socket: Socket, from address: SocketAddress) throws {
    guard let handle else { return }
    let bytes = address.sockaddrBytes
    _ = library.addConnection(handle, try socket.descriptor.duplicateToGiveAway(), bytes, UInt32(bytes.count))
  }

  func stop() async {
    await withoutCancellation { [self] in
      async let handlersEnded: Void = tasks.close()
      _ = try? await withTimeout(HTTPServerLimits.lastAnswerWait) {
        try await self.openRequests.waitUntil { $0 == 0 }
      }
      // This joins the connections' threads.
      let stopDaemon = { self.handle.take().map(self.library.stopDaemon) }
      if (try? await withOwnThread(named: "nearby-http") { stopDaemon() != nil }) == nil { _ = stopDaemon() }
      await handlersEnded
      await tasks.close()
    }
  }

  private func settings(listener: Socket?) throws -> [MHD_OptionItem] {
    func item(_ option: MHD_OPTION, _ value: Int = 0, _ pointer: MicroHTTPD.Context? = nil) -> MHD_OptionItem
    {
      MHD_OptionItem(option: option, value: value, ptr_value: pointer)
    }
    let context = Unmanaged.passUnretained(self).toOpaque()
    var items = [
      item(.CONNECTION_LIMIT, HTTPServerLimits.connections),
      item(.PER_IP_CONNECTION_LIMIT, HTTPServerLimits.connectionsPerClient),
      item(.CONNECTION_MEMORY_LIMIT, HTTPServerLimits.connectionBytes),
      item(.CONNECTION_TIMEOUT, Int(options.idleSeconds)),
      item(.NOTIFY_COMPLETED, unsafeBitCast(Self.onCompletion, to: Int.self), context),
      item(.UNESCAPE_CALLBACK, unsafeBitCast(Self.keepEscapes, to: Int.self)),
    ]
    if let listener { items.append(item(.LISTEN_SOCKET, Int(try listener.descriptor.duplicateToGiveAway()))) }
    if let credentials = options.certificate {
      let certificate = keep(credentials.certificatePEM)
      items.append(item(.HTTPS_MEM_KEY, 0, keep(credentials.keyPEM)))
      items.append(item(.HTTPS_MEM_CERT, 0, certificate))
      // Naming any authority makes the library ask for a client's certificate. It checks no chain.
      if options.asksForCertificate { items.append(item(.HTTPS_MEM_TRUST, 0, certificate)) }
    }
    return items + [item(.END)]
  }

  private func keep(_ text: String) -> MicroHTTPD.Context? {
    let buffer = Buffer(capacity: text.utf8.count + 1)
    buffer.bytes.copyBytes(from: Array(text.utf8) + [0])
    texts.append(buffer)
    return buffer.bytes.baseAddress
  }

  private func begin(_ method: String, _ path: MicroHTTPD.Text, on handle: MicroHTTPD.Object)
    -> MicroHTTPDRequest?
  {
    guard
      let current = MicroHTTPDRequest(
        handle, method: method, path: path, library: library, idleSeconds: options.idleSeconds)
    else { return nil }
    openRequests.update { $0 += 1 }
    tasks.run { [handler, request = current.request] in await request.bridge.run(handler, on: request) }
    return current
  }

  // MARK: Callbacks

  private static let onRequest: MHD_AccessHandlerCallback = {
    context, handle, path, method, _, body, count, slot in
    guard let context, let handle, let path, let method, let count, let slot else { return .NO }
    let goesOn: Bool
    if let stored = slot.pointee {
      let current = Unmanaged<MicroHTTPDRequest>.fromOpaque(stored).takeUnretainedValue()
      let piece = UnsafeRawBufferPointer(start: body, count: exchange(&count.pointee, with: 0))
      goesOn = piece.isEmpty ? current.bodyEnded() : current.bodyArrived(piece)
    } else {
      let daemon = Unmanaged<MicroHTTPDServer>.fromOpaque(context).takeUnretainedValue()
      guard let current = daemon.begin(String(cString: method), path, on: handle) else { return .NO }
      slot.pointee = Unmanaged.passRetained(current).toOpaque()
      goesOn = current.headArrived()
    }
    return goesOn ? .YES : .NO
  }

  private static let onCompletion: MHD_RequestCompletedCallback = { context, _, slot, reason in
    guard let context, let stored = slot?.pointee.take() else { return }
    let current = Unmanaged<MicroHTTPDRequest>.fromOpaque(stored).takeRetainedValue()
    current.request.bridge.close(isComplete: reason == .REQUEST_TERMINATED_COMPLETED_OK)
    Unmanaged<MicroHTTPDServer>.fromOpaque(context).takeUnretainedValue().openRequests.update { $0 -= 1 }
  }

  /// The library's own decoding would turn `%2F` into a separator, and cut a name short at `%00`.
  private static let keepEscapes:
    @convention(c) (MicroHTTPD.Context?, MicroHTTPD.Object?, MicroHTTPD.Text) -> Int = {
      [UInt8](cString: $2).count
    }
}

extension [UInt8] {
  init(cString start: MicroHTTPD.Text) {
    var count = 0
    while start[count] != 0 { count += 1 }
    self.init(UnsafeRawBufferPointer(start: start, count: count))
  }
}
