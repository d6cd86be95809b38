import CCurl
import COpenSSL
import NearbySystem

/// The calls of libcurl that the client makes, under their C names less `curl_`.
///
/// The library is loaded on first use. With its dependencies that takes milliseconds and megabytes,
/// which a program that speaks no HTTP should not pay.
struct CurlLibrary: @unchecked Sendable {
  typealias Handle = UnsafeMutableRawPointer
  typealias Text = UnsafePointer<CChar>
  typealias List = UnsafeMutablePointer<curl_slist>

  static let shared: Result<CurlLibrary, HTTPClientError> = load("libcurl.so.4")

  /// Variadic, so called through the shim.
  let easySetopt: UnsafeRawPointer
  let easyGetinfo: UnsafeRawPointer
  let multiSetopt: UnsafeRawPointer

  let easyInit: @convention(c) () -> Handle?
  let easyPause: @convention(c) (Handle, Int32) -> CURLcode
  let easyStrerror: @convention(c) (CURLcode) -> Text
  let easyCleanup: @convention(c) (Handle) -> Void

  let multiInit: @convention(c) () -> Handle?
  let multiAddHandle: @convention(c) (Handle, Handle) -> CURLMcode
  let multiSocketAction:
    @convention(c) (Handle, _ socket: Int32, _ events: Int32, UnsafeMutablePointer<Int32>) -> CURLMcode
  let multiInfoRead: @convention(c) (Handle, UnsafeMutablePointer<Int32>) -> UnsafePointer<CURLMsg>?
  let multiRemoveHandle: @convention(c) (Handle, Handle) -> CURLMcode
  let multiCleanup: @convention(c) (Handle) -> CURLMcode

  let slistAppend: @convention(c) (List?, Text) -> List?
  let slistFreeAll: @convention(c) (List?) -> Void
  let getdate: @convention(c) (Text, UnsafeRawPointer?) -> Int

  private let globalInit: @convention(c) (Int) -> CURLcode

  static func load(_ name: String) -> Result<CurlLibrary, HTTPClientError> {
    do {
      let curl = try CurlLibrary(DynamicLibrary(name))
      // OpenSSL takes its options from whoever starts it first.
      guard copenssl_start() == 1, curl.globalInit(Int(CURL_GLOBAL_SSL)) == CURLE_OK else {
        return .failure(HTTPClientError(.unavailable, "libcurl failed to start"))
      }
      return .success(curl)
    } catch {
      return .failure(
        HTTPClientError(.unavailable, "libcurl cannot be loaded (\(error)); install the package libcurl4"))
    }
  }

  private init(_ library: DynamicLibrary) throws {
    easySetopt = try library.function("curl_easy_setopt")
    easyGetinfo = try library.function("curl_easy_getinfo")
    multiSetopt = try library.function("curl_multi_setopt")
    easyInit = try library.function("curl_easy_init")
    easyPause = try library.function("curl_easy_pause")
    easyStrerror = try library.function("curl_easy_strerror")
    easyCleanup = try library.function("curl_easy_cleanup")
    multiInit = try library.function("curl_multi_init")
    multiAddHandle = try library.function("curl_multi_add_handle")
    multiSocketAction = try library.function("curl_multi_socket_action")
    multiInfoRead = try library.function("curl_multi_info_read")
    multiRemoveHandle = try library.function("curl_multi_remove_handle")
    multiCleanup = try library.function("curl_multi_cleanup")
    slistAppend = try library.function("curl_slist_append")
    slistFreeAll = try library.function("curl_slist_free_all")
    getdate = try library.function("curl_getdate")
    globalInit = try library.function("curl_global_init")
  }
}
