// NVRTC's calls, on the host's compiler. The build defines COMPILE_WORKERS, a command, and CACHE, a folder.
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>

#include "device.h"

constexpr int BUILTIN_OPERATION_FAILURE = 7;
constexpr char LOG[] = "no builtins";

struct Program {
    std::string source, library;
};

extern "C" {

int nvrtcVersion(int *major, int *minor) {
    *major = 13;
    *minor = 0;
    return 0;
}

int nvrtcGetNumSupportedArchs(int *count) {
    *count = 1;
    return 0;
}

int nvrtcGetSupportedArchs(int *architectures) {
    *architectures = 90;
    return 0;
}

int nvrtcCreateProgram(Program **program, const char *source, const char *, int, const char **, const char **) {
    std::string name = CACHE "/kernels-" + std::to_string(std::hash<std::string>()(source));
    *program = new Program{source, name + ".so"};
    return 0;
}

int nvrtcCompileProgram(Program *program, int, const char **) {
    if (simulator.fails_to_compile) return BUILTIN_OPERATION_FAILURE;
    static std::mutex mutex;
    std::lock_guard lock(mutex);
    if (std::filesystem::exists(program->library)) return 0;
    std::string own = program->library + "." + std::to_string(getpid()), source = own + ".cu";
    std::ofstream(source) << program->source;
    REQUIRE(system((COMPILE_WORKERS " -DKERNELS='\"" + source + "\"' -o '" + own + "'").c_str()) == 0);
    std::filesystem::rename(own, program->library);
    return 0;
}

int nvrtcGetCUBINSize(Program *program, size_t *bytes) {
    *bytes = program->library.size() + 1;
    return 0;
}

int nvrtcGetCUBIN(Program *program, char *image) {
    strcpy(image, program->library.c_str());
    return 0;
}

int nvrtcGetPTXSize(Program *program, size_t *bytes) { return nvrtcGetCUBINSize(program, bytes); }

int nvrtcGetPTX(Program *program, char *image) { return nvrtcGetCUBIN(program, image); }

int nvrtcGetProgramLogSize(Program *, size_t *bytes) {
    *bytes = sizeof LOG;
    return 0;
}

int nvrtcGetProgramLog(Program *, char *log) {
    strcpy(log, LOG);
    return 0;
}

int nvrtcDestroyProgram(Program **program) {
    delete *program;
    *program = nullptr;
    return 0;
}
}
