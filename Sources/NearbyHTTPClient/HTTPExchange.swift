import NearbySystem

/// One request and its response: write the body if it is streamed, await the response, read its body.
///
/// One task at a time may use it. Each call throws `HTTPClientError`, or `CancellationError` when its task
/// is cancelled. Dropping an unfinished exchange closes its connection.
package final class HTTPExchange: @unchecked Sendable {
  /// As in the request, until it is changed.
  package var patience: Duration?

  private let transfer: CurlTransfer
  private let driver: CurlDriver
  private let client: HTTPClient

  init(_ transfer: CurlTransfer, on driver: CurlDriver, patience: Duration?, client: HTTPClient) throws {
    try driver.add(transfer)
    self.transfer = transfer
    self.driver = driver
    self.patience = patience
    self.client = client
  }

  deinit {
    driver.remove(transfer)
    if case .success = transfer.outcome { client.keep(driver) }
  }

  /// Sends the next part of a streamed body.
  ///
  /// - Returns: False when the server has answered without waiting for the rest.
  package func write(_ bytes: UnsafeRawBufferPointer) async throws -> Bool {
    transfer.unsent = bytes[...]
    defer { transfer.unsent = nil }
    try await run { transfer.unsent?.isEmpty != false || transfer.response != nil }
    return transfer.unsent?.isEmpty != false
  }

  /// Waits for the status and headers.
  package func response() async throws -> HTTPClientResponse {
    try await run { transfer.response != nil }
    guard let response = transfer.response else {
      throw HTTPClientError(.badResponse, "the server's answer ended within its headers")
    }
    return response
  }

  /// Reads the next part of the response's body. Returns 0 only after the whole of it.
  package func read(into buffer: UnsafeMutableRawBufferPointer) async throws -> Int {
    try await run { transfer.hasUnread }
    return transfer.takeUnread(into: buffer)
  }

  /// Reads the rest of the response's body. More than `limit` bytes are an error.
  package func body(limit: Int) async throws -> [UInt8] {
    let buffer = Buffer(capacity: HTTPClientLimits.bufferBytes)
    var body: [UInt8] = []
    while true {
      let count = try await read(into: buffer.bytes)
      guard count > 0 else { return body }
      guard count <= limit - body.count else {
        throw HTTPClientError(.badResponse, "the server's answer is longer than \(limit) bytes")
      }
      body += buffer[0..<count]
    }
  }

  /// Drives the transfer until `isReady` or its end. What arrived before a failure is still delivered.
  private func run(until isReady: () -> Bool) async throws {
    var lastProgress = ContinuousClock.now
    while !isReady() {
      if let outcome = transfer.outcome { return try outcome.get() }
      try Task.checkCancellation()
      let moved = transfer.movedBytes
      transfer.resume()
      driver.step(transfer)
      if transfer.movedBytes != moved {
        lastProgress = .now
      } else if transfer.outcome == nil {
        if let patience, lastProgress.duration(to: .now) >= patience {
          throw HTTPClientError(.timedOut, "the server has been silent for \(Int(patience.seconds)) s")
        }
        try await driver.wait(until: patience.map { lastProgress + $0 })
      }
    }
  }
}
