# Makevars for the packages that the tests use. Unoptimised, their C++ builds several times faster.
-include $(HOME)/.R/Makevars
CXXFLAGS = -O0
CXX11FLAGS = -O0
CXX14FLAGS = -O0
CXX17FLAGS = -O0
CXX20FLAGS = -O0
MAKEFLAGS += -j2
