refcl_add_gtest(image_tests
  SOURCES access_test.cpp creation_test.cpp format_test.cpp images.cpp pixel_model.cpp sampler_test.cpp
          sampling_test.cpp transfer_test.cpp
  USES refcl_test_support)
