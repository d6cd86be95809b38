import CCurl
import NearbySystem

extension CurlTransfer {
  /// An option that libcurl does not know is an error, since some of them are safeguards.
  func configure(_ request: HTTPClientRequest, options: HTTPClient.Options) throws {
    try setCallbacks()
    try setConnection(options)
    try setTLS(options)
    try setTarget(request.url, options: options)
    try setHeaders(request.headers)
    switch request.body {
    case .bytes(let bytes):
      try set(CURLOPT_POSTFIELDSIZE_LARGE, size: UInt64(bytes.count))
      try set(CURLOPT_COPYPOSTFIELDS, pointer: bytes + [0])
    case .streamed(let length):
      try set(CURLOPT_POST, 1)
      try set(CURLOPT_POSTFIELDSIZE_LARGE, size: length)
    case nil:
      break
    }
  }

  private func setConnection(_ options: HTTPClient.Options) throws {
    try set(CURLOPT_NOSIGNAL, 1)
    try set(CURLOPT_HTTP_VERSION, Int(CURL_HTTP_VERSION_1_1))
    try set(CURLOPT_CONNECTTIMEOUT_MS, Int(options.connectTime.seconds * 1000))
    try set(CURLOPT_BUFFERSIZE, HTTPClientLimits.bufferBytes)
    try set(CURLOPT_UPLOAD_BUFFERSIZE, HTTPClientLimits.bufferBytes)
    try set(CURLOPT_TCP_KEEPALIVE, 1)
    try set(CURLOPT_TCP_KEEPIDLE, HTTPClientLimits.keepAliveSeconds)
    try set(CURLOPT_TCP_KEEPINTVL, HTTPClientLimits.keepAliveSeconds)
    // Without it, which an older libcurl is, cancelling waits for a name look-up to end.
    ccurl_set_number(curl.easySetopt, handle, CCURL_ABANDON_LOOKUPS, 1)

    guard options.usesProxy else { return try set(CURLOPT_PROXY, pointer: "") }
    let stated = (CurrentProcess.environment("no_proxy") ?? CurrentProcess.environment("NO_PROXY")) ?? []
    let direct = String(decoding: stated, as: UTF8.self)
    try set(CURLOPT_NOPROXY, pointer: direct == "*" ? direct : "localhost,127.0.0.1,::1,\(direct)")
    try set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1)
  }

  private func setTLS(_ options: HTTPClient.Options) throws {
    if let credentials = options.credentials {
      try set(CURLOPT_SSLCERT_BLOB, blob: credentials.certificate)
      try set(CURLOPT_SSLKEY_BLOB, blob: credentials.key)
    }
    if case .authorities = options.trust { return }
    try set(CURLOPT_SSL_VERIFYPEER, 0)
    try set(CURLOPT_SSL_VERIFYHOST, 0)
    // Loading the authorities would take longer than the handshake.
    try set(CURLOPT_CAINFO, pointer: nil)
    try set(CURLOPT_CAPATH, pointer: nil)
  }

  private func setTarget(_ url: String, options: HTTPClient.Options) throws {
    let scheme = url.prefix(8).lowercased()
    let isSecure = scheme == "https://"
    guard isSecure || scheme.hasPrefix("http://"), !url.utf8.contains(0) else {
      throw HTTPClientError(.invalidRequest, "only URLs that begin with http:// or https:// can be fetched")
    }
    let protocols = Int(isSecure ? CURLPROTO_HTTPS : CURLPROTO_HTTP | CURLPROTO_HTTPS)
    try set(CURLOPT_URL, pointer: url)
    try set(CURLOPT_PROTOCOLS, protocols)
    try set(CURLOPT_REDIR_PROTOCOLS, protocols)
    try set(CURLOPT_FOLLOWLOCATION, options.followsRedirects ? 1 : 0)
    try set(CURLOPT_MAXREDIRS, HTTPClientLimits.redirects)
  }

  private func setHeaders(_ headers: [String: String]) throws {
    // An empty value removes a header that libcurl would add.
    let defaults = ["Expect": "", "Content-Type": "", "User-Agent": "Nearby"]
    for (name, value) in defaults.merging(headers, uniquingKeysWith: { $1 }) {
      let line = value.isEmpty ? "\(name):" : "\(name): \(value)"
      guard !line.utf8.contains(where: { $0 < UInt8(ascii: " ") }) else {
        throw HTTPClientError(.invalidRequest, "a header holds a control character")
      }
      guard let longer = curl.slistAppend(headerList, line) else {
        throw HTTPClientError(.unavailable, "libcurl is out of memory")
      }
      headerList = longer
    }
    try set(CURLOPT_HTTPHEADER, pointer: headerList)
  }

  private func setCallbacks() throws {
    let onConnection: curl_prereq_callback = { context, _, _, _, _ in
      CurlTransfer.behind(context).admitServer() ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT
    }
    let onHeader: curl_write_callback = { bytes, _, count, context in
      CurlTransfer.behind(context).receive(headerLine: UnsafeRawBufferPointer(start: bytes, count: count))
    }
    let onBody: curl_write_callback = { bytes, _, count, context in
      CurlTransfer.behind(context).receive(body: UnsafeRawBufferPointer(start: bytes, count: count))
    }
    let onRoom: curl_read_callback = { bytes, _, count, context in
      CurlTransfer.behind(context).provideBody(
        into: UnsafeMutableRawBufferPointer(start: bytes, count: count))
    }
    try set(CURLOPT_PREREQFUNCTION, pointer: unsafeBitCast(onConnection, to: UnsafeRawPointer.self))
    try set(CURLOPT_HEADERFUNCTION, pointer: unsafeBitCast(onHeader, to: UnsafeRawPointer.self))
    try set(CURLOPT_WRITEFUNCTION, pointer: unsafeBitCast(onBody, to: UnsafeRawPointer.self))
    try set(CURLOPT_READFUNCTION, pointer: unsafeBitCast(onRoom, to: UnsafeRawPointer.self))
    for option in [CURLOPT_PREREQDATA, CURLOPT_HEADERDATA, CURLOPT_WRITEDATA, CURLOPT_READDATA] {
      try set(option, pointer: Unmanaged.passUnretained(self).toOpaque())
    }
    try set(CURLOPT_ERRORBUFFER, pointer: errorText.bytes.baseAddress)
  }

  private static func behind(_ context: UnsafeMutableRawPointer?) -> CurlTransfer {
    Unmanaged.fromOpaque(context!).takeUnretainedValue()
  }

  private func set(_ option: CURLoption, _ number: Int) throws {
    try check(option, ccurl_set_number(curl.easySetopt, handle, option.rawValue, number))
  }

  private func set(_ option: CURLoption, size: UInt64) throws {
    try check(option, ccurl_set_size(curl.easySetopt, handle, option.rawValue, Int64(clamping: size)))
  }

  private func set(_ option: CURLoption, pointer: UnsafeRawPointer?) throws {
    try check(option, ccurl_set_pointer(curl.easySetopt, handle, option.rawValue, pointer))
  }

  private func set(_ option: CURLoption, blob text: String) throws {
    var bytes = Array(text.utf8)
    try bytes.withUnsafeMutableBytes { bytes in
      var blob = curl_blob(data: bytes.baseAddress, len: bytes.count, flags: UInt32(CURL_BLOB_COPY))
      try set(option, pointer: &blob)
    }
  }

  private func check(_ option: CURLoption, _ code: Int32) throws {
    guard code != 0 else { return }
    let reason = String(cString: curl.easyStrerror(CURLcode(rawValue: UInt32(code))))
    throw HTTPClientError(
      .unavailable,
      "libcurl refuses its option \(option.rawValue) (\(reason)); version 7.80 or later is needed")
  }
}
